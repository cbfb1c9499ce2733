#include "simplatform/base/json_events.hpp"

#include "simplatform/base/json.hpp"
#include "simplatform/base/limits.hpp"

#include <fmt/format.h>

namespace nodetwin {

namespace {

/// A line end counts only once the next character is read: the parser looks one past a number before it reports it.
class LineCountingIterator {
public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  LineCountingIterator() = default;
  LineCountingIterator(std::istream& in, std::size_t& line, bool& is_at_end)
      : at_(in), line_(&line), is_at_end_(&is_at_end) {}

  char operator*() const { return *at_; }
  /// The parser compares only with the end, and only when it wants another character.
  bool operator==(const LineCountingIterator& end) const { return *is_at_end_ = at_ == end.at_; }
  LineCountingIterator& operator++() {
    const char read = *at_;
    if (last_ == '\n' || (last_ == '\r' && read != '\n'))
      ++*line_;
    last_ = read;
    ++at_;
    return *this;
  }

private:
  std::istreambuf_iterator<char> at_;
  std::size_t* line_ = nullptr;
  bool* is_at_end_ = nullptr;
  char last_ = 0;
};

class EventForwarder final : public Json::json_sax_t {
public:
  EventForwarder(const Location& where, const bool& is_at_end, JsonListener& listener)
      : where_(where), is_at_end_(is_at_end), listener_(listener) {}

  bool null() override { return forward({}); }
  bool boolean(bool value) override { return forward({JsonScalar::Kind::Flag, 0, value ? "true" : "false"}); }
  bool number_integer(number_integer_t value) override { return whole(value); }
  bool number_unsigned(number_unsigned_t value) override { return whole(value); }
  bool number_float(number_float_t value, const string_t& text) override {
    return forward({JsonScalar::Kind::Number, value, text});
  }
  bool string(string_t& value) override { return forward({JsonScalar::Kind::Text, 0, value}); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& key) override {
    listener_.key(key);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(std::size_t /*position*/, const std::string& token, const Json::exception& /*failure*/) override {
    if (is_at_end_)
      throw InputError(where_, "the JSON ends too early: the file is empty or cut short");
    // The parser's token reaches back to the last text or number.
    constexpr std::size_t shown = 40;
    const std::string_view tail = std::string_view(token).substr(token.size() - std::min(shown, token.size()));
    throw InputError(
        where_, fmt::format("not valid JSON at the end of {}; check the commas, quotes and brackets", quote(tail)));
  }

private:
  bool forward(const JsonScalar& value) {
    listener_.scalar(value);
    return true;
  }
  template <class Whole>
  bool whole(Whole value) {
    return forward({JsonScalar::Kind::Number, static_cast<double>(value), fmt::format_int(value).c_str()});
  }
  bool open(bool is_object) {
    if (++depth_ > limits::nesting)
      throw InputError(where_, fmt::format("nested deeper than the limit of {}", limits::nesting));
    listener_.open(is_object);
    return true;
  }
  bool close() {
    --depth_;
    listener_.close();
    return true;
  }

  const Location& where_;
  const bool& is_at_end_;
  JsonListener& listener_;
  std::size_t depth_ = 0;
};

} // namespace

void stream_json(std::istream& in, Location& where, JsonListener& listener) {
  where.line = 1;
  bool is_at_end = false;
  EventForwarder forwarder(where, is_at_end, listener);
  Json::sax_parse(LineCountingIterator(in, where.line, is_at_end), LineCountingIterator(), &forwarder,
                  Json::input_format_t::json, true, true);
}

} // namespace nodetwin

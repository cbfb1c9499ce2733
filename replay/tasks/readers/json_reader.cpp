#include "replay/tasks/readers/json_reader.hpp"

#include "replay/tasks/readers/json_items.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace nodetwin {

namespace {

constexpr std::uint64_t workload_format = 1;
constexpr std::array<std::string_view, 4> remark_keys{"name", "description", "comment", "$schema"};

/// Follows the document's nesting, and hands the values of each item to an ItemReader.
class WorkloadListener final : public JsonListener {
public:
  WorkloadListener(const Location& where, Warnings& warnings)
      : where_(where), warnings_(warnings), draft_(where.file), item_(draft_, where) {}

  Workload finish() && {
    if (!has_tasks_)
      throw InputError({where_.file},
                       "this JSON has no \"tasks\" list and no \"traceEvents\", so it is not a workload or a trace");
    return std::move(draft_).finish();
  }

  void open(bool is_object) override {
    if (is_skipping_) {
      ++skipped_depth_;
      return;
    }
    if (!may_open(is_object))
      refuse_shape();
    level_ = static_cast<Level>(static_cast<int>(level_) + 1);
    has_tasks_ = has_tasks_ || (level_ == Level::List && section_ == "tasks");
    if (level_ == Level::Item) {
      item_.start();
      keys_seen_ = 0;
    }
  }

  void close() override {
    if (is_skipping_) {
      is_skipping_ = --skipped_depth_ > 0;
      return;
    }
    if (level_ == Level::Item)
      section_ == "tasks" ? item_.finish_task() : item_.finish_data();
    level_ = static_cast<Level>(static_cast<int>(level_) - 1);
  }

  void key(std::string_view written) override {
    if (is_skipping_)
      return;
    const std::string key = to_lower(written);
    if (level_ == Level::Document)
      choose_section(key);
    else if (level_ == Level::Item)
      choose_key(key);
    else
      inner_key_ = key.empty() ? " " : key;
  }

  void scalar(const JsonScalar& value) override {
    if (is_skipping_)
      is_skipping_ = skipped_depth_ > 0;
    else if (level_ == Level::Document && section_ == "format")
      require_known_format(value.text);
    else if (value.kind == JsonScalar::Kind::Null && level_ != Level::Outside && level_ != Level::List)
      read_null();
    else if (level_ < Level::Item || (value.kind == JsonScalar::Kind::Flag && key_->shape != Shape::ValueOrFlag))
      refuse_shape();
    else
      key_->read(item_, value, inner_key_);
  }

private:
  using Shape = ItemReader::Shape;
  /// What is open: the document, its list of data or tasks, one of those, or a list or an object inside that.
  enum class Level : std::uint8_t { Outside, Document, List, Item, Inner };

  bool may_open(bool is_object) const {
    switch (level_) {
    case Level::Outside:
    case Level::List:
      return is_object;
    case Level::Document:
      return !is_object && section_ != "format";
    case Level::Item:
      return key_->shape == (is_object ? Shape::ValueOrObject : Shape::ValueOrList);
    default:
      return false;
    }
  }

  [[noreturn]] void refuse_shape() const {
    if (level_ == Level::Outside)
      throw InputError(where_, R"(a workload is an object: {"data": [...], "tasks": [...]})");
    if (level_ < Level::Item)
      throw InputError(where_, fmt::format("\"{}\" must be a list of objects: [{{...}}, ...]", section_));
    throw InputError(where_, fmt::format("\"{}\" cannot have a value of this kind", key_->name));
  }

  [[noreturn]] void refuse_repeat(const std::string& key) const {
    throw InputError(where_, fmt::format("key {} is given twice", quote(key)));
  }

  void choose_section(const std::string& key) {
    if (key != "data" && key != "tasks" && key != "format")
      return skip_value_of(key);
    if (!sections_seen_.insert(key).second)
      refuse_repeat(key);
    section_ = key;
  }

  void choose_key(const std::string& key) {
    const std::span<const ItemReader::Key> known =
        section_ == "data" ? ItemReader::data_keys() : ItemReader::task_keys();
    const auto found = std::ranges::find(known, key, &ItemReader::Key::name);
    if (found == known.end())
      return skip_value_of(key);
    const unsigned bit = 1U << static_cast<unsigned>(found - known.begin());
    if ((keys_seen_ & bit) != 0)
      refuse_repeat(key);
    keys_seen_ |= bit;
    key_ = &*found;
    inner_key_.clear();
  }

  void skip_value_of(const std::string& key) {
    constexpr std::size_t most_warnings = 20;
    is_skipping_ = true;
    if (std::ranges::count(remark_keys, key) == 0 && unknown_keys_.size() < most_warnings &&
        unknown_keys_.emplace(key).second)
      warnings_.push_back(where_.describe(fmt::format("key {} means nothing here, and is ignored", quote(key))));
  }

  void read_null() {
    if (level_ == Level::Item && key_->name == "home")
      item_.clear_home();
  }

  void require_known_format(std::string_view text) const {
    if (parse_count(text, where_) > workload_format)
      throw InputError(where_, fmt::format("this workload has format {}; upgrade nodetwin", quote(text)));
  }

  const Location& where_;
  Warnings& warnings_;
  Draft draft_;
  ItemReader item_;
  Level level_ = Level::Outside;
  bool is_skipping_ = false; ///< The value of an unknown key.
  std::size_t skipped_depth_ = 0;
  std::string section_;
  const ItemReader::Key* key_ = nullptr;
  std::string inner_key_; ///< Empty outside an object.
  unsigned keys_seen_ = 0;
  bool has_tasks_ = false;
  std::set<std::string> sections_seen_;
  std::set<std::string> unknown_keys_;
};

} // namespace

Workload read_json_workload(std::istream& in, const std::string& name, Warnings& warnings) {
  Location where{name};
  WorkloadListener listener(where, warnings);
  stream_json(in, where, listener);
  return std::move(listener).finish();
}

} // namespace nodetwin

#include "simplatform/base/json.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/interchange/nvbandwidth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace nodetwin {

namespace {

bool is_copy_engine_test(const std::string& name) {
  return name.ends_with("_ce") && !name.starts_with("multinode");
}

std::optional<double> parse_gigabytes_per_second(std::string_view cell, const Location& where) {
  if (equals_ignoring_case(cell, "N/A"))
    return std::nullopt;
  const double rate = parse_number(cell, where);
  if (rate < 1e-6 || rate > 1e6)
    throw InputError(where, fmt::format("a bandwidth of {} GB/s is impossible", quote(cell)));
  return rate * 1e9;
}

/// From "0: NVIDIA H100 (00000000:00:06): (host)".
void add_listed_gpu(NvbandwidthReport& report, std::string_view entry, const Location& where) {
  const std::size_t colon = std::min(entry.find(':'), entry.size());
  if (parse_count(entry.substr(0, colon), where) != report.models.size())
    throw InputError(where, fmt::format("device {} should be listed here; give the output of one run on one machine",
                                        report.models.size()));
  if (report.models.size() + 1 >= limits::memory_nodes)
    throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
  entry.remove_prefix(std::min(colon + 1, entry.size()));
  report.models.emplace_back(trim(entry.substr(0, entry.find('('))));
}

void add_table(NvbandwidthReport& report, const std::string& name, const NvbandwidthTable& table) {
  if (!report.tests.emplace(name, table).second)
    throw InputError(table.where, fmt::format("{} appears twice; give the output of one run", quote(name)));
}

void warn_of_skipped(const std::string& name, const Location& where, Warnings& warnings) {
  warnings.push_back(where.describe(fmt::format("{} was skipped or failed, and is left out", quote(name))));
}

class NvbandwidthTextReader {
public:
  NvbandwidthTextReader(const Text& text, Warnings& warnings) : text_(text), warnings_(warnings) {}

  NvbandwidthReport read() {
    report_.file = text_.file;
    Location where{text_.file};
    for (const Line& line : split_lines(text_.content)) {
      where.line = line.number;
      const std::string lower = to_lower(line.text.substr(0, line.text.find('#')));
      const std::vector<std::string_view> words = split(lower);
      if (words.empty())
        continue;
      if (words.size() == 2 && words[0] == "running")
        start_test(words[1], where);
      else if (words.size() > 2 && words[0] == "device" && words[1].ends_with(':'))
        add_listed_gpu(report_, line.text.substr(words[0].size()), where);
      else if (!test_.empty())
        read_test_line(words, where);
    }
    if (!test_.empty())
      throw cut_short(where);
    return std::move(report_);
  }

private:
  InputError cut_short(const Location& where) const {
    return {where, fmt::format("{} ends without its SUM line: the output is cut short", quote(test_))};
  }

  void start_test(std::string_view word, const Location& where) {
    if (has_header_)
      throw cut_short(where);
    if (!test_.empty())
      warn_of_skipped(test_, table_.where, warnings_);
    const std::string name(word.substr(0, word.find('.')));
    test_ = is_copy_engine_test(name) ? name : "";
    table_ = {where};
  }

  void end_test() {
    test_.clear();
    has_header_ = false;
  }

  void read_test_line(const std::vector<std::string_view>& words, const Location& where) {
    if (words[0].starts_with("waiv") || words[0].starts_with("error")) {
      warn_of_skipped(test_, where, warnings_);
      end_test();
    } else if (words[0] == "sum") {
      check_sum(words, where);
      add_table(report_, test_, table_);
      end_test();
    } else if (to_number(words[0]) && !std::exchange(has_header_, true)) {
      columns_ = words.size();
    } else if (to_number(words[0])) {
      read_row(words, where);
    }
  }

  void read_row(const std::vector<std::string_view>& words, const Location& where) {
    if (parse_count(words[0], where) != table_.rows.size())
      throw InputError(where, fmt::format("row {} should be here: one is repeated or missing", table_.rows.size()));
    if (words.size() != columns_ + 1)
      throw InputError(where, fmt::format("this row has {} figures for {} columns: it is damaged or cut short",
                                          words.size() - 1, columns_));
    std::vector<std::optional<double>>& row = table_.rows.emplace_back();
    for (std::size_t column = 1; column < words.size(); ++column)
      row.push_back(parse_gigabytes_per_second(words[column], where));
  }

  void check_sum(const std::vector<std::string_view>& words, const Location& where) {
    if (words.size() != 3)
      throw cut_short(where);
    double sum = 0;
    for (const auto& row : table_.rows)
      for (const std::optional<double>& cell : row)
        sum += cell.value_or(0) / 1e9;
    const double rounding = 0.005 * static_cast<double>(columns_ * table_.rows.size() + 1);
    if (std::abs(sum - parse_number(words[2], where)) > rounding + 1e-9)
      warnings_.push_back(where.describe("the table above does not add up to this SUM; its figures are used"));
  }

  const Text& text_;
  Warnings& warnings_;
  NvbandwidthReport report_;
  std::string test_; ///< The copy-engine test being read, if any.
  NvbandwidthTable table_;
  bool has_header_ = false;
  std::size_t columns_ = 0;
};

/// Runs `read`, and reports its failure at `field`.
template <class Read>
void read_at_field(const JsonField& field, const Read& read) {
  try {
    read();
  } catch (const InputError& failure) {
    field.fail(failure.what());
  }
}

NvbandwidthReport read_nvbandwidth_json(const Text& text, Warnings& warnings) {
  const JsonField root = JsonField::parse(text).at("nvbandwidth");
  NvbandwidthReport report{text.file};
  if (const std::optional<JsonField> error = root.find("error"); error && !root.find("testcases"))
    error->fail("nvbandwidth failed, and measured nothing; run it again");
  for (const JsonField& device : root.at("GPU Device list").items())
    read_at_field(device, [&, entry = device.text()] { add_listed_gpu(report, entry, {}); });
  for (const JsonField& test : root.at("testcases").items()) {
    const std::string name = to_lower(test.at("name").text());
    if (!is_copy_engine_test(name))
      continue;
    if (!equals_ignoring_case(test.at("status").text(), "Passed")) {
      warn_of_skipped(name, {text.file}, warnings);
      continue;
    }
    NvbandwidthTable table;
    for (const JsonField& row : test.at("bandwidth_matrix").items()) {
      std::vector<std::optional<double>>& cells = table.rows.emplace_back();
      for (const JsonField& cell : row.items())
        read_at_field(cell, [&, figure = cell.raw().is_number() ? cell.raw().dump() : cell.text()] {
          cells.push_back(parse_gigabytes_per_second(figure, {}));
        });
      if (cells.size() != report.models.size())
        row.fail(fmt::format("has {} figures for {} devices", cells.size(), report.models.size()));
    }
    // The tables of a two-way test follow one another in one list.
    if (table.rows.size() == 3 * report.models.size())
      table.rows.resize(report.models.size());
    read_at_field(test, [&] { add_table(report, name, table); });
    report.tests.at(name).where = {text.file};
  }
  return report;
}

} // namespace

NvbandwidthReport read_nvbandwidth(const Text& text, Warnings& warnings) {
  const bool is_json = to_lower(text.content).find("\"nvbandwidth\"") != std::string::npos;
  // What a shell prompt or a batch system printed above the JSON is blanked, so that lines keep their numbers.
  for (const Line& line : split_lines(text.content))
    if (is_json && line.text.starts_with('{')) {
      Text json = text;
      const auto start = json.content.begin() + (line.text.data() - text.content.data());
      std::replace_if(
          json.content.begin(), start, [](char letter) { return letter != '\n' && letter != '\r'; }, ' ');
      return read_nvbandwidth_json(json, warnings);
    }
  return NvbandwidthTextReader(text, warnings).read();
}

} // namespace nodetwin

#include "simplatform/base/units.hpp"
#include "simplatform/interchange/nvbandwidth_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace nodetwin {

namespace {

using Words = std::vector<std::string_view>;

/// How a title names each table of three; the table's SUM line adds the same word to the test's name.
constexpr std::array<std::pair<std::string_view, NvbandwidthPart>, 5> nvbandwidth_parts{
    {{"write1", NvbandwidthPart::First},
     {"read1", NvbandwidthPart::First},
     {"write2", NvbandwidthPart::Second},
     {"read2", NvbandwidthPart::Second},
     {"total", NvbandwidthPart::Total}}};

/// A table follows "Running TEST." and a title, and ends with "SUM TEST FIGURE". An excerpt may lack either line.
class NvbandwidthTextReader {
public:
  NvbandwidthTextReader(const Text& text, NvbandwidthOutput& output, Warnings& warnings)
      : text_(text), output_(output), warnings_(warnings) {}

  void read() {
    for (const Line& line : split_lines(text_.content))
      read_line({line.number, line.text.substr(0, line.text.find('#'))});
    if (NvbandwidthOutput::is_wanted(test_) && (lines_.empty() ? !test_has_table_ : ends_inside_a_figure()))
      throw cut_short(text_.at_offset(text_.content.size()));
    end_table(std::nullopt);
    if (without_sum_)
      warnings_.push_back(without_sum_->describe("this table has no SUM line: is the output whole?"));
  }

private:
  void read_line(const Line& line) {
    const Location where{text_.file, line.number};
    const std::string lower = to_lower(line.text);
    const Words words = split(lower);
    if (words.empty())
      return;
    const std::string_view first = words.front();
    if (to_number(first))
      lines_.push_back(line);
    else if (first == "running" && words.size() == 2)
      start_test(words[1].substr(0, words[1].find('.')), where);
    else if (first == "memcpy")
      start_table(words);
    else if (first == "sum")
      read_sum({words.begin() + 1, words.end()}, where);
    else if (first == "&&&&" && words.size() > 1 && words[1] == "perf")
      read_sum({words.begin() + 2, words.end()}, where);
    else if (first.starts_with("waiv") || first.starts_with("error") || first == "skipping")
      start_test("", where);
    else if (first == "nvbandwidth" && words.size() == 3 && words[1] == "version:")
      output_.set_version(words[2]);
    else if (first == "device" && words.size() > 2 && words[1].ends_with(':'))
      output_.list_gpu(line.text.substr(first.size()), where);
    else if (first == "process" && words.size() > 5 && words[3] == "device")
      read_process(words[2], line.text.substr(static_cast<std::size_t>(words[4].data() - lower.data())), where);
  }

  /// The MPI build lists "Process 0 (HOST): device 0: NAME" for each rank. The tests that we read run on the first
  /// host.
  void read_process(std::string_view host, std::string_view device, const Location& where) {
    if (first_host_.empty())
      first_host_ = host;
    if (host == first_host_)
      output_.name_gpu(device, where);
  }

  void start_test(std::string_view name, const Location& where) {
    end_table(std::nullopt);
    if (NvbandwidthOutput::is_wanted(test_) && !test_has_table_)
      output_.skip_test(test_, test_start_);
    test_ = name;
    test_start_ = where;
    test_has_table_ = false;
  }

  void start_table(const Words& title) {
    end_table(std::nullopt);
    if (std::ranges::count(title, "<->") == 0)
      return;
    for (const auto& [word, part] : nvbandwidth_parts)
      if (std::ranges::count(title, word) > 0)
        part_ = part;
  }

  /// `words` are the table's name and its sum.
  void read_sum(const Words& words, const Location& where) {
    if (words.size() < 2) {
      if (NvbandwidthOutput::is_wanted(test_))
        throw cut_short(where);
      return;
    }
    std::string_view name = words[0];
    for (const auto& [word, part] : nvbandwidth_parts)
      if (name.ends_with(fmt::format("_{}", word))) {
        name.remove_suffix(word.size() + 1);
        part_ = part;
      }
    if (test_.empty() || test_has_table_) {
      test_ = name;
      test_start_ = {text_.file, lines_.empty() ? where.line : lines_.front().number};
    }
    end_table(Line{where.line, words[1]});
  }

  void end_table(const std::optional<Line>& sum) {
    const std::vector<Line> lines = std::exchange(lines_, {});
    const NvbandwidthPart part = std::exchange(part_, NvbandwidthPart::Whole);
    // Without a SUM line, numbers after a test's one table are someone else's output.
    if (lines.empty() || (!sum && test_has_table_ && part == NvbandwidthPart::Whole))
      return;
    test_has_table_ = true;
    if (!NvbandwidthOutput::is_wanted(test_))
      return;
    NvbandwidthTable table = parse_table(lines);
    if (sum)
      check_sum(table, *sum);
    else if (!without_sum_)
      without_sum_ = table.where;
    output_.add_table(test_, part, std::move(table));
  }

  NvbandwidthTable parse_table(const std::vector<Line>& lines) const {
    const Words header = split(lines.front().text);
    for (std::size_t column = 0; column < header.size(); ++column)
      if (to_number(header[column]) != static_cast<double>(column))
        throw InputError({text_.file, lines.front().number},
                         "the numbers of the GPUs should be here, in order from 0, above the first row");
    NvbandwidthTable table{test_start_};
    for (std::size_t index = 1; index < lines.size(); ++index) {
      const Location where{text_.file, lines[index].number};
      const Words words = split(lines[index].text);
      if (parse_count(words[0], where) != table.rows.size())
        throw InputError(where, fmt::format("row {} should be here: one is repeated or missing", table.rows.size()));
      if (words.size() != header.size() + 1)
        throw InputError(where, fmt::format("this row has {} figures for {} columns: it is damaged or cut short",
                                            words.size() - 1, header.size()));
      std::vector<std::optional<double>>& row = table.rows.emplace_back();
      for (std::size_t column = 1; column < words.size(); ++column)
        row.push_back(NvbandwidthOutput::parse_cell(words[column], test_, where));
    }
    if (table.rows.size() < (NvbandwidthOutput::is_between_gpus(test_) ? header.size() : 1))
      throw cut_short({text_.file, lines.back().number});
    return table;
  }

  void check_sum(const NvbandwidthTable& table, const Line& stated) {
    const Location where{text_.file, stated.number};
    double sum = 0;
    for (const auto& row : table.rows)
      for (const std::optional<double>& cell : row)
        sum += cell.value_or(0) / 1e9;
    const double rounding = 0.005 * static_cast<double>(table.rows.front().size() * table.rows.size() + 1);
    if (std::abs(sum - parse_number(stated.text, where)) > rounding + 1e-9)
      warnings_.push_back(where.describe("the table above does not add up to this SUM; its figures are used"));
  }

  /// nvbandwidth prints two decimals.
  bool ends_inside_a_figure() const {
    const std::string_view last = split(lines_.back().text).back();
    const bool ends_the_file = last.data() + last.size() == text_.content.data() + text_.content.size();
    const std::size_t point = last.find('.');
    return ends_the_file && to_number(last) && (point == std::string_view::npos || last.size() < point + 3);
  }

  InputError cut_short(const Location& where) const {
    return {where, fmt::format("the table of {} is incomplete: the output is cut short", quote(test_))};
  }

  const Text& text_;
  NvbandwidthOutput& output_;
  Warnings& warnings_;
  std::string first_host_;
  std::string test_;
  Location test_start_;
  bool test_has_table_ = false;
  NvbandwidthPart part_ = NvbandwidthPart::Whole;
  std::vector<Line> lines_; ///< Of the table being read.
  std::optional<Location> without_sum_;
};

} // namespace

void read_nvbandwidth_text(const Text& text, NvbandwidthOutput& output, Warnings& warnings) {
  NvbandwidthTextReader(text, output, warnings).read();
}

} // namespace nodetwin

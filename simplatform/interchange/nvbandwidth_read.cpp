#include "simplatform/base/json.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/interchange/nvbandwidth_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace nodetwin {

namespace {

/// Runs `read`, and reports its failure at `field`.
template <class Read>
void read_at_field(const JsonField& field, const Read& read) {
  try {
    read();
  } catch (const InputError& failure) {
    field.fail(failure.what());
  }
}

void read_json_test(const JsonField& test, const std::string& file, NvbandwidthOutput& output) {
  const std::string name = to_lower(test.at("name").text());
  if (!NvbandwidthOutput::is_wanted(name))
    return;
  if (!equals_ignoring_case(test.at("status").text(), "Passed")) {
    output.skip_test(name, {file});
    return;
  }
  NvbandwidthTable table{{file}};
  for (const JsonField& row : test.at("bandwidth_matrix").items()) {
    std::vector<std::optional<double>>& cells = table.rows.emplace_back();
    for (const JsonField& cell : row.items())
      read_at_field(cell, [&, figure = cell.raw().is_number() ? cell.raw().dump() : cell.text()] {
        cells.push_back(NvbandwidthOutput::parse_cell(figure, name, {}));
      });
  }
  // The three tables of a two-way test follow one another in one list.
  const bool has_three = !table.rows.empty() && table.rows.size() == 3 * table.rows.front().size();
  if (has_three)
    table.rows.resize(table.rows.size() / 3);
  output.add_table(name, has_three ? NvbandwidthPart::First : NvbandwidthPart::Whole, std::move(table));
}

void read_nvbandwidth_json(const Text& text, NvbandwidthOutput& output) {
  const JsonField root = JsonField::parse(text).at("nvbandwidth");
  if (const std::optional<JsonField> error = root.find("error"); error && !root.find("testcases"))
    error->fail("nvbandwidth failed, and measured nothing; run it again");
  if (const std::optional<JsonField> version = root.find("version"); version && version->raw().is_string())
    output.set_version(version->text());
  if (const std::optional<JsonField> devices = root.find("GPU Device list"))
    for (const JsonField& device : devices->items())
      read_at_field(device, [&, entry = device.text()] { output.name_gpu(entry, {}); });
  for (const JsonField& test : root.at("testcases").items())
    read_json_test(test, text.file, output);
}

/// Nothing unless the output is JSON. What a shell prompt or a batch system printed around it is blanked, so that
/// lines keep their numbers.
std::optional<Text> nvbandwidth_json_in(const Text& text) {
  if (to_lower(text.content).find("\"nvbandwidth\"") == std::string::npos)
    return std::nullopt;
  const std::vector<Line> lines = split_lines(text.content);
  const auto first = std::ranges::find_if(lines, [](const Line& line) { return line.text.starts_with('{'); });
  if (first == lines.end())
    return std::nullopt;
  Text json = text;
  const auto start = json.content.begin() + (first->text.data() - text.content.data());
  std::replace_if(
      json.content.begin(), start, [](char letter) { return letter != '\n' && letter != '\r'; }, ' ');
  // Only the brace that ends the document starts a line.
  const std::size_t end = json.content.rfind("\n}");
  if (end != std::string::npos && json.content.find_first_of("{}[]\"", end + 2) == std::string::npos)
    json.content.resize(end + 2);
  return json;
}

constexpr std::string_view perf_line_mark = "&&&& perf nvbandwidth/";

/// The form for NVIDIA's test harness has a line "&&&& PERF nvbandwidth/TEST/GPUrow/GPUcolumn FIGURE" for each cell.
class NvbandwidthPerfReader {
public:
  void read(const Text& text, NvbandwidthOutput& output) {
    const std::string lower = to_lower(text.content);
    for (const Line& line : split_lines(lower))
      if (line.text.starts_with(perf_line_mark))
        read_cell(split(line.text.substr(perf_line_mark.size()), " \t/"), {text.file, line.number});
    if (lower.find("&&&& nvbandwidth test ") == std::string::npos)
      throw InputError(text.at_offset(text.content.size()),
                       "the line with the verdict is missing: the output is cut short");
    for (auto& [test, table] : tables_) {
      table.rows.resize(std::max(table.rows.size(), NvbandwidthOutput::is_between_gpus(test) ? gpus_ : 1));
      for (auto& row : table.rows)
        row.resize(gpus_);
      output.add_table(test, is_two_way_between_gpus(test) ? NvbandwidthPart::First : NvbandwidthPart::Whole, table);
    }
  }

private:
  static bool is_two_way_between_gpus(std::string_view test) {
    return test.starts_with("device_to_device_bidirectional");
  }

  static std::size_t gpu_number(std::string_view word, const Location& where) {
    const std::uint64_t number = parse_count(word.substr(word.starts_with("gpu") ? 3 : 0), where);
    if (number >= limits::memory_nodes)
      throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
    return number;
  }

  void read_cell(const std::vector<std::string_view>& words, const Location& where) {
    if (words.size() < 4)
      throw InputError(where, "this line has no figure: it is damaged or cut short");
    const std::string test(words[0]);
    if (!NvbandwidthOutput::is_wanted(test))
      return;
    const std::size_t row = gpu_number(words[1], where);
    const std::size_t column = gpu_number(words[2], where);
    gpus_ = std::max(gpus_, column + 1);
    auto& rows = tables_.try_emplace(test, NvbandwidthTable{where}).first->second.rows;
    rows.resize(std::max(rows.size(), row + 1));
    rows[row].resize(std::max(rows[row].size(), column + 1));
    if (!rows[row][column])
      rows[row][column] = NvbandwidthOutput::parse_cell(words[3], test, where);
    else if (!is_two_way_between_gpus(test)) // Its second and third table repeat the names of the first.
      throw InputError(where, fmt::format("{} appears twice; give the output of one run", quote(test)));
  }

  std::map<std::string, NvbandwidthTable> tables_;
  std::size_t gpus_ = 0;
};

} // namespace

NvbandwidthReport read_nvbandwidth(const Text& text, Warnings& warnings) {
  NvbandwidthOutput output(text.file, warnings);
  if (const std::optional<Text> json = nvbandwidth_json_in(text))
    read_nvbandwidth_json(*json, output);
  else if (to_lower(text.content).find(perf_line_mark) != std::string::npos)
    NvbandwidthPerfReader().read(text, output);
  else
    read_nvbandwidth_text(text, output, warnings);
  return std::move(output).finish();
}

} // namespace nodetwin

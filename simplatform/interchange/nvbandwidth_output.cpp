#include "simplatform/interchange/nvbandwidth_output.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

namespace {

/// From this version on, the two-way write test measures the copy into the row's GPU.
constexpr std::pair<double, double> version_with_three_tables{0, 6};

void require_gpus_within_limit(std::size_t gpus, const Location& where) {
  if (gpus >= limits::memory_nodes)
    throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
}

void transpose(NvbandwidthTable& table) {
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    for (std::size_t column = 0; column < row; ++column)
      std::swap(table.rows[row][column], table.rows[column][row]);
}

} // namespace

bool NvbandwidthOutput::is_wanted(std::string_view test) {
  return (test.ends_with("_ce") && !test.starts_with("multinode")) || test == "device_local_copy";
}

bool NvbandwidthOutput::is_between_gpus(std::string_view test) {
  return test.starts_with("device_to_device");
}

std::optional<double> NvbandwidthOutput::parse_cell(std::string_view cell, std::string_view test,
                                                    const Location& where) {
  if (equals_ignoring_case(cell, "N/A"))
    return std::nullopt;
  const double rate = parse_number(cell, where);
  // Some versions print 0.00 for GPUs that cannot reach each other.
  const bool needs_peers = is_between_gpus(test) || test.starts_with("all_to_one") || test.starts_with("one_to_all");
  if (rate == 0 && needs_peers)
    return std::nullopt;
  if (rate < 1e-6 || rate > 1e6)
    throw InputError(where, fmt::format("a bandwidth of {} GB/s is impossible", quote(cell)));
  return rate * 1e9;
}

void NvbandwidthOutput::set_version(std::string_view version) {
  const std::vector<std::string_view> numbers = split(version, "vV.- ");
  if (numbers.size() >= 2 && to_number(numbers[0]) && to_number(numbers[1]))
    version_ = {*to_number(numbers[0]), *to_number(numbers[1])};
}

void NvbandwidthOutput::list_gpu(std::string_view entry, const Location& where) {
  if (parse_count(entry.substr(0, entry.find(':')), where) != listed_)
    throw InputError(
        where, fmt::format("device {} should be listed here; give the output of one run on one machine", listed_));
  require_gpus_within_limit(++listed_, where);
  name_gpu(entry, where);
}

void NvbandwidthOutput::name_gpu(std::string_view entry, const Location& where) {
  const std::size_t colon = std::min(entry.find(':'), entry.size());
  const std::string_view name = entry.substr(std::min(colon + 1, entry.size()));
  models_.try_emplace(parse_count(entry.substr(0, colon), where), trim(name.substr(0, name.find('('))));
}

void NvbandwidthOutput::add_table(const std::string& test, NvbandwidthPart part, NvbandwidthTable table) {
  const Location where = table.where;
  if (!tables_.emplace(std::pair(test, part), std::move(table)).second)
    throw InputError(where, fmt::format("{} appears twice; give the output of one run", quote(test)));
}

void NvbandwidthOutput::skip_test(const std::string& test, const Location& where) {
  warnings_.push_back(where.describe(fmt::format("{} was skipped or failed, and is left out", quote(test))));
}

/// This follows nvbandwidth's code. The arrow in a table's title does not.
bool NvbandwidthOutput::row_is_source(const std::string& test, NvbandwidthPart part) const {
  if (part != NvbandwidthPart::Whole)
    return part == NvbandwidthPart::Second;
  const bool is_two_way = test.find("bidirectional") != std::string::npos;
  return test.ends_with("_write_ce") && !(is_two_way && version_ >= version_with_three_tables);
}

std::size_t NvbandwidthOutput::count_gpus() const {
  if (listed_ > 0 || tables_.empty())
    return listed_;
  const NvbandwidthTable& first =
      std::ranges::min_element(tables_, {}, [](const auto& entry) { return entry.second.where.line; })->second;
  const std::size_t columns = first.rows.empty() ? 0 : first.rows.front().size();
  require_gpus_within_limit(columns, first.where);
  return columns;
}

NvbandwidthReport NvbandwidthOutput::finish() && {
  const std::size_t gpus = count_gpus();
  for (std::size_t gpu = 0; gpu < gpus; ++gpu)
    report_.models.push_back(models_[gpu]);
  for (auto& [key, table] : tables_) {
    const auto& [test, part] = key;
    const std::size_t rows = is_between_gpus(test) ? gpus : 1;
    if (table.rows.size() != rows || std::ranges::any_of(table.rows, [&](auto& row) { return row.size() != gpus; }))
      throw InputError(table.where,
                       fmt::format("the table of {} must have {} rows and {} columns, one for each {}", quote(test),
                                   rows, gpus, listed_ > 0 ? "listed device" : "GPU of the first table"));
    if (part == NvbandwidthPart::Total) {
      if (!report_.tests.contains(test))
        warnings_.push_back(table.where.describe(
            fmt::format("{} is left out: it has only its Total table, without the two above it", quote(test))));
      continue;
    }
    if (is_between_gpus(test) && !row_is_source(test, part))
      transpose(table);
    report_.tests.try_emplace(test, std::move(table));
  }
  return std::move(report_);
}

} // namespace nodetwin

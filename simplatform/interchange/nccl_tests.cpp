/// The output of nccl-tests and rccl-tests.
#include "simplatform/base/limits.hpp"
#include "simplatform/base/statistics.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/interchange/machine_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace nodetwin {

namespace {

using Words = std::vector<std::string_view>;

/// One run of one of the programs.
struct NcclRun {
  std::string program{};                                  ///< Such as all_reduce_perf; old releases do not print it.
  std::map<std::string, std::set<std::uint64_t>> ranks{}; ///< By host.
  bool uses_graphs = false;
  bool has_root_column = false;
  bool has_operation_column = false;
  std::vector<std::pair<std::uint64_t, double>> times_s{};
  std::vector<std::string> last_row{};
  Location where{};
};

/// Removes a launcher's "12: " or "[1,0]<stdout>:".
std::string_view without_launcher(std::string_view line) {
  if (const std::size_t end = line.find("<stdout>:"); end != std::string_view::npos)
    return trim(line.substr(end + std::string_view("<stdout>:").size()));
  const std::size_t colon = line.find(": ");
  return colon != std::string_view::npos && to_number(line.substr(0, colon)) ? trim(line.substr(colon + 1)) : line;
}

/// What the columns of a run tell, where it does not name its program.
CollectiveKind kind_by_columns(const NcclRun& run, std::size_t ranks) {
  using enum CollectiveKind;
  const std::vector<std::string>& row = run.last_row;
  const bool names_an_operation = !to_number(row[3]);
  const bool reduces = names_an_operation && row[3] != "none";
  const std::size_t time = 3 + (names_an_operation ? 1 : 0) + (run.has_root_column ? 1 : 0);
  if (run.has_root_column && to_number(row[time - 1]) >= 0.0)
    return reduces ? Reduce : Broadcast;
  const double bus_over_algorithm = to_number(row[time + 2]).value_or(0) / to_number(row[time + 1]).value_or(1);
  const bool skips_in_place_check = row.back() == "n/a" && row[time + 3] != "n/a";
  if (bus_over_algorithm > 1.1)
    return AllReduce;
  if (bus_over_algorithm < 0.999 && reduces)
    return ReduceScatter;
  if (bus_over_algorithm < 0.999 && !names_an_operation)
    return run.has_operation_column ? AllToAll : AllGather;
  if (row[time + 3] != "n/a" && bus_over_algorithm > 0)
    return bus_over_algorithm < 0.999          ? (skips_in_place_check ? AllToAll : AllGather)
           : skips_in_place_check || ranks > 2 ? SendReceive
                                               : AllReduce;
  throw InputError(run.where, "this run does not say which collective it timed, and its columns do not tell; put its "
                              "program's name, such as all_gather_perf, on a line above it");
}

class NcclTestsReader {
public:
  MachineFacts read(const Text& text) && {
    facts_.file = text.file;
    std::string unfinished;
    for (const Line& line : split_lines(text.content)) {
      std::string whole = std::exchange(unfinished, "") + std::string(without_launcher(line.text));
      // A line of NCCL's log can land in the middle of a row, whose rest then follows.
      if (const std::size_t log = whole.find(" NCCL INFO"); log != std::string::npos)
        unfinished = start_of_row(std::string_view(whole).substr(0, log));
      else
        read_line(whole, {text.file, line.number});
    }
    finish_run();
    if (times_s_.empty())
      throw InputError({text.file}, fmt::format("this output of nccl-tests has no result to use{}",
                                                facts_.notes.empty() ? "" : "; " + facts_.notes.front()));
    for (const auto& [group, sizes] : times_s_) {
      CollectiveSeries& series =
          facts_.sweeps.emplace_back(CollectiveSeries{std::get<0>(group), std::get<1>(group), std::get<2>(group)});
      for (const auto& [bytes, times_s] : sizes)
        series.points.emplace_back(bytes, quantile(times_s, 0.5));
    }
    return std::move(facts_);
  }

private:
  /// What stands before "HOST:PID:TID [DEVICE]", if that is a part of a row.
  static std::string start_of_row(std::string_view before) {
    const Words words = split(before);
    if (words.size() < 3 || !to_number(words.front()))
      return "";
    const std::string_view origin = words[words.size() - 2];
    const std::size_t digits = origin.find_first_not_of("0123456789.-");
    return std::string(before.substr(0, static_cast<std::size_t>(origin.data() - before.data()) +
                                            std::min(digits, origin.size()))) +
           " ";
  }

  void read_line(std::string_view line, const Location& where) {
    const std::string lower = to_lower(line);
    const Words words = split(lower, " \t#;|\"");
    const auto word_after = [&](std::string_view key) {
      const auto found = std::ranges::find(words, key);
      return found == words.end() || found + 1 == words.end() ? std::string_view() : *(found + 1);
    };
    const auto program = std::ranges::find_if(
        words, [](std::string_view word) { return word.ends_with("_perf") || word.ends_with("_perf_mpi"); });
    if (words.empty() || lower.find("concluded") != std::string::npos)
      return;
    if (program != words.end()) {
      finish_run();
      run_.program = program->substr(program->rfind('/') + 1);
    } else if (words[0] == "nthread") {
      finish_run();
      run_.uses_graphs = to_number(word_after("graph:")) > 0.0;
      run_.ranks.clear();
    } else if (words[0] == "rank" && !word_after("device").empty()) {
      run_.ranks[std::string(word_after("on"))].insert(parse_count(words[1], where));
      const std::size_t bus = line.rfind(']');
      facts_.name_gpu(run_.ranks[std::string(word_after("on"))].size() - 1,
                      bus == std::string_view::npos ? "" : trim(line.substr(bus + 1)), where);
    } else if (words[0] == "size" && !word_after("count").empty()) {
      run_.has_root_column = std::ranges::count(words, "root") > 0;
      run_.has_operation_column = std::ranges::count(words, "redop") > 0;
    } else if (words.size() > 2 && !lower.starts_with('#') && to_number(words[0]) && to_number(words[1]) &&
               !to_number(words[2])) {
      read_row(words, where);
    }
  }

  /// Size, count, type, perhaps an operation and a root, then the out-of-place time.
  void read_row(const Words& words, const Location& where) {
    const std::size_t time = 3 + (words.size() > 3 && !to_number(words[3]) ? 1 : 0) + (run_.has_root_column ? 1 : 0);
    if (words.size() < time + 4)
      throw InputError(where, "this row is cut short");
    const std::uint64_t bytes = parse_count(words[0], where);
    const double time_s = 1e-6 * parse_number(words[time], where);
    if (time_s > 1e6)
      throw InputError(where, fmt::format("{} is not a possible time", quote(words[time])));
    if (bytes > 0 && time_s > 0)
      run_.times_s.emplace_back(bytes, time_s);
    run_.last_row.assign(words.begin(), words.end());
    run_.where = where;
  }

  void finish_run() {
    if (run_.times_s.empty())
      return;
    const NcclRun run = std::exchange(run_, {});
    std::size_t ranks = 0;
    for (const auto& [host, own] : run.ranks)
      ranks += own.size();
    if (ranks == 0)
      throw InputError(run.where, "the lines '# Rank ...' above these rows are missing, so the number of GPUs is "
                                  "unknown; give the whole output");
    const std::optional<CollectiveKind> kind =
        run.program.empty() ? kind_by_columns(run, ranks) : collective_named(run.program);
    if (!kind || run.uses_graphs || ranks < 2) {
      facts_.notes.push_back(run.where.describe(
          fmt::format("not used: a run {}", !kind       ? "of " + printable(run.program)
                                            : ranks < 2 ? "on one GPU"
                                                        : "in a CUDA graph, which launches for less")));
      return;
    }
    for (const auto& [bytes, time_s] : run.times_s)
      times_s_[{*kind, ranks, run.ranks.size()}][bytes].push_back(time_s);
  }

  MachineFacts facts_;
  NcclRun run_;
  /// By kind, ranks and machines, then by size.
  std::map<std::tuple<CollectiveKind, std::size_t, std::size_t>, std::map<std::uint64_t, std::vector<double>>> times_s_;
};

} // namespace

MachineFacts read_nccl_tests(const Text& text) {
  return NcclTestsReader().read(text);
}

} // namespace nodetwin

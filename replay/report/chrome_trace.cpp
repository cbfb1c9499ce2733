#include "replay/report/escape.hpp"
#include "replay/report/timeline.hpp"
#include "replay/report/traces.hpp"

#include <fmt/core.h>

#include <cmath>

namespace nodetwin {

namespace {

/// The format's processes, which viewers show as groups of rows.
enum ChromeGroup : int { ChromeWorkers = 1, ChromeCopies, ChromeMemory };

/// Viewers count in nanoseconds. Rounding both ends there keeps neighbours from overlapping, which would hide one.
std::string chrome_span(double start_s, double end_s) {
  const double start_ns = std::round(start_s * 1e9);
  return fmt::format(R"("ts":{:.3f},"dur":{:.3f})", start_ns / 1e3, (std::round(end_s * 1e9) - start_ns) / 1e3);
}

void name_chrome_row(std::ostream& out, int group, std::size_t row, const std::string& name) {
  out << fmt::format(",\n"
                     R"({{"ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":{2}}}}},)"
                     R"({{"ph":"M","name":"thread_sort_index","pid":{0},"tid":{1},"args":{{"sort_index":{1}}}}})",
                     group, row, inline_json(name));
}

} // namespace

void write_chrome_trace(std::ostream& out, const FinishedRun& run) {
  const auto& [scenario, workload, schedule] = run;
  out << R"({"displayTimeUnit":"ms","traceEvents":[)";
  for (const auto& [group, name] :
       {std::pair<int, const char*>(ChromeWorkers, "Workers"), {ChromeCopies, "Copies"}, {ChromeMemory, "Memory"}})
    out << fmt::format(R"({}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})",
                       group == ChromeWorkers ? "\n" : ",\n", group, name);

  // Perfetto takes a thread whose number is a process's for that process's main thread.
  std::size_t row = ChromeMemory;
  const std::vector<std::vector<TaskId>> workers = tasks_by_worker(run);
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    name_chrome_row(out, ChromeWorkers, ++row, schedule.workers[worker].name);
    for (const TaskId task : workers[worker]) {
      const std::string name = inline_json(workload.task_names[task]);
      const std::string_view kernel = workload.kernel_of(task);
      out << ",\n"
          << fmt::format(R"({{"ph":"X","cat":"task","name":{},"pid":{},"tid":{},{},"args":{{"task":{}}}}})",
                         kernel.empty() ? name : inline_json(kernel), int{ChromeWorkers}, row,
                         chrome_span(schedule.runs[task].start_s, schedule.runs[task].end_s), name);
    }
  }
  for (const TransferLane& lane : transfer_lanes(schedule)) {
    name_chrome_row(out, ChromeCopies, ++row, lane.name);
    for (const std::uint32_t index : lane.transfers) {
      const TransferRun& copy = schedule.transfers[index];
      out << ",\n"
          << fmt::format(
                 R"({{"ph":"X","cat":"copy","name":"{}","pid":{},"tid":{},{},"args":{{"data":{},"bytes":{}}}}})",
                 cause_name(copy), int{ChromeCopies}, row, chrome_span(copy.start_s, copy.end_s),
                 inline_json(workload.data_names[copy.data]), workload.data[copy.data].bytes);
    }
  }
  const std::vector<std::vector<MemoryLevel>> nodes = memory_levels(schedule);
  for (std::size_t node = 0; node < nodes.size(); ++node)
    for (const MemoryLevel& level : nodes[node])
      out << ",\n"
          << fmt::format(R"({{"ph":"C","name":"{}","pid":{},"ts":{:.3f},"args":{{"bytes":{}}}}})",
                         schedule.nodes[node].name, int{ChromeMemory}, level.time_s * 1e6, level.bytes);
  out << "\n]}\n";
}

} // namespace nodetwin

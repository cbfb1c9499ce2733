#include "replay/report/run_page.hpp"

#include "replay/report/analysis.hpp"
#include "replay/report/escape.hpp"
#include "replay/report/page.hpp"
#include "replay/report/timeline.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <utility>

namespace nodetwin {

namespace {

constexpr std::size_t reported_task_limit = 2'000'000;

/// Writes `"key":[...]` with the JSON text that `cell` gives for each index.
void write_page_column(std::ostream& out, std::string_view key, std::size_t count,
                       const std::function<std::string(std::size_t)>& cell, std::string_view after = ",") {
  out << '"' << key << "\":[";
  for (std::size_t index = 0; index < count; ++index)
    out << (index > 0 ? "," : "") << cell(index);
  out << ']' << after;
}

std::string page_time(double seconds) {
  return fmt::format("{:.10g}", seconds);
}

std::string page_list(std::span<const std::uint32_t> numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ","));
}

void write_page_tasks(std::ostream& out, const Workload& workload, const std::vector<TaskRun>& runs) {
  const std::size_t count = runs.size();
  out << "\"tasks\":{";
  write_page_column(out, "name", count, [&](std::size_t task) { return inline_json(workload.task_names[task]); });
  write_page_column(out, "kernel", count,
                    [&](std::size_t task) { return std::to_string(workload.types[workload.tasks[task].type].kernel); });
  write_page_column(out, "worker", count, [&](std::size_t task) {
    return runs[task].worker == no_worker ? "-1" : std::to_string(runs[task].worker);
  });
  write_page_column(out, "ready", count, [&](std::size_t task) { return page_time(runs[task].ready_s); });
  write_page_column(out, "start", count, [&](std::size_t task) { return page_time(runs[task].start_s); });
  write_page_column(out, "end", count, [&](std::size_t task) { return page_time(runs[task].end_s); });
  write_page_column(out, "after", count, [&](std::size_t task) { return page_list(workload.predecessors[task]); });
  const auto packed_accesses = [&](std::size_t task) {
    std::vector<std::uint32_t> packed;
    for (const Access& access : workload.accesses[task])
      packed.push_back(8 * access.data + static_cast<std::uint32_t>(access.mode));
    return page_list(packed);
  };
  write_page_column(out, "accesses", count, packed_accesses, "},");
  write_page_column(out, "kernels", workload.kernels.size(),
                    [&](std::size_t kernel) { return inline_json(workload.kernels[kernel]); });
  write_page_column(out, "dataNames", workload.data.size(),
                    [&](std::size_t data) { return inline_json(workload.data_names[data]); });
  write_page_column(out, "dataBytes", workload.data.size(),
                    [&](std::size_t data) { return std::to_string(workload.data[data].bytes); });
}

void write_page_copies(std::ostream& out, const Platform& platform, const Schedule& schedule) {
  const std::vector<TransferRun>& copies = schedule.transfers;
  out << "\"copies\":{";
  write_page_column(out, "start", copies.size(), [&](std::size_t copy) { return page_time(copies[copy].start_s); });
  write_page_column(out, "end", copies.size(), [&](std::size_t copy) { return page_time(copies[copy].end_s); });
  write_page_column(out, "data", copies.size(), [&](std::size_t copy) { return std::to_string(copies[copy].data); });
  write_page_column(
      out, "cause", copies.size(),
      [&](std::size_t copy) { return std::to_string(static_cast<int>(copies[copy].cause)); }, "},");

  const std::vector<TransferLane> lanes = transfer_lanes(schedule);
  write_page_column(out, "lanes", lanes.size(), [&](std::size_t lane) {
    return fmt::format(R"({{"name":{},"items":{}}})", inline_json(lanes[lane].name), page_list(lanes[lane].transfers));
  });
  const Paths paths(platform);
  std::map<std::string_view, std::vector<std::uint32_t>> lanes_over;
  for (std::uint32_t lane = 0; lane < lanes.size(); ++lane)
    for (const std::uint32_t link : paths.all()[paths.hops(lanes[lane].src, lanes[lane].dst).front()].links)
      lanes_over[platform.links[link].name].push_back(lane);
  write_page_column(out, "linkLanes", schedule.links.size(),
                    [&](std::size_t link) { return page_list(lanes_over[schedule.links[link].name]); });
}

void write_page_memory(std::ostream& out, const Schedule& schedule) {
  out << "\"memory\":[";
  for (std::string_view comma; const std::vector<MemoryLevel>& levels : memory_levels(schedule)) {
    out << std::exchange(comma, ",") << '{';
    write_page_column(out, "time", levels.size(), [&](std::size_t level) { return page_time(levels[level].time_s); });
    write_page_column(
        out, "bytes", levels.size(), [&](std::size_t level) { return std::to_string(levels[level].bytes); }, "}");
  }
  out << "],";
}

} // namespace

void require_reportable(const Workload& workload) {
  if (workload.tasks.size() > reported_task_limit)
    throw InputError({"--report"}, fmt::format("{} tasks are past a page's limit of {}; use --trace instead",
                                               workload.tasks.size(), reported_task_limit));
}

void write_run_page(std::ostream& out, const FinishedRun& run, const Findings& findings, const Warnings& warnings) {
  write_page(out, {"common.js", "timeline.js", "panels.js", "gantt.js", "run.js"}, [&] {
    out << '{';
    write_page_tasks(out, run.workload, run.schedule.runs);
    const std::vector<std::vector<TaskId>> rows = tasks_by_worker(run);
    write_page_column(out, "workerTasks", rows.size(), [&](std::size_t worker) { return page_list(rows[worker]); });
    write_page_copies(out, run.scenario.platform, run.schedule);
    write_page_memory(out, run.schedule);
    const auto [idle, path] = analyse(run);
    const Json rest{
        {"summary", summary_json(run, findings)},
        {"warnings", warnings},
        {"causes", copy_cause_names},
        {"idle", idle},
        {"critical",
         {{"tasks", path.tasks}, {"running", path.running_s}, {"queued", path.queued_s}, {"waits", path.waits}}}};
    out << inline_json(rest).substr(1); // Its members end the object that is open.
  });
}

} // namespace nodetwin

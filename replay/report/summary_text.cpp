#include "replay/report/summary.hpp"
#include "simplatform/base/table.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>

namespace nodetwin {

namespace {

std::string percent_of(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

std::string headline_text(const FinishedRun& run, const Findings& findings) {
  const Schedule& schedule = run.schedule;
  std::string text =
      fmt::format("{} on {}, scheduler {}\n", run.workload.source, run.scenario.platform.name, schedule.scheduler);
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<13}{}\n", name, value);
  };
  if (!run.scenario.settings.empty())
    line("with", fmt::to_string(fmt::join(run.scenario.settings, " ")));
  line("makespan", format_seconds(schedule.makespan_s));
  if (const auto& repeats = findings.repeats)
    line("interval", repeats->p5_s == repeats->p95_s
                         ? "none: the draws agree, as they do when no spread is recorded"
                         : fmt::format("{} to {} (5th to 95th percentile of {} runs; the median, seed {}, is shown)",
                                       format_seconds(repeats->p5_s), format_seconds(repeats->p95_s),
                                       repeats->makespans_s.size(), repeats->median_seed));
  if (const auto& real = run.workload.recording; real && real->span_s > 0)
    line("real span", fmt::format("{} (simulated {:+.1f}%)", format_seconds(real->span_s),
                                  100 * (schedule.makespan_s / real->span_s - 1)));
  line("lower bound",
       fmt::format("{} (area {}, critical path {})", format_seconds(schedule.lower_bound_s()),
                   format_seconds(schedule.area_bound_s), format_seconds(schedule.critical_path_bound_s)));
  if (schedule.flops > 0 && schedule.makespan_s > 0)
    line("speed", fmt::format("{:.1f} GFlop/s", schedule.flops / schedule.makespan_s / 1e9));
  line("tasks", std::to_string(schedule.tasks));
  if (schedule.extrapolated_tasks > 0)
    line("extrapolated",
         fmt::format("{} tasks, outside the sizes that their models know", schedule.extrapolated_tasks));
  line("transfers", fmt::format("{} ({})", schedule.transfer_count, format_bytes(schedule.bytes_moved)));
  return text;
}

/// A row for each device. More than four identical cores in a row share one.
std::string workers_table(const Schedule& schedule) {
  const std::vector<Worker>& workers = schedule.workers;
  std::vector<TableRow> rows{{"worker", "tasks", "busy", "use", ""}};
  for (std::size_t first = 0, end = 0; first < workers.size(); first = end) {
    while (end < workers.size() && !workers[end].is_device && workers[end].group == workers[first].group)
      ++end;
    if (end - first <= 4)
      end = first + 1;
    const auto uses = std::span(schedule.worker_use).subspan(first, end - first);
    WorkerUse total;
    for (const WorkerUse& use : uses)
      total = {total.tasks + use.tasks, total.busy_s + use.busy_s};
    const double mean_s = total.busy_s / static_cast<double>(uses.size());
    rows.push_back({workers[first].name, std::to_string(total.tasks), format_seconds(mean_s),
                    percent_of(mean_s, schedule.makespan_s)});
    if (uses.size() > 1) {
      const auto [least, most] = std::ranges::minmax(uses, {}, &WorkerUse::busy_s);
      rows.back().front() += ".." + workers[end - 1].name;
      rows.back().push_back(fmt::format("mean of {} cores, {} to {}", uses.size(),
                                        percent_of(least.busy_s, schedule.makespan_s),
                                        percent_of(most.busy_s, schedule.makespan_s)));
    }
  }
  return "\n" + format_table(rows);
}

std::string links_table(const FinishedRun& run) {
  constexpr std::size_t shown = 12;
  std::vector<LinkUse> links = run.schedule.links;
  std::ranges::stable_sort(links, std::greater(), &LinkUse::bytes);
  std::vector<TableRow> rows{{"link", "moved", "of capacity"}};
  for (const LinkUse& use : std::span(links).first(std::min(shown, links.size())))
    rows.push_back({use.name, format_bytes(use.bytes),
                    percent_of(static_cast<double>(use.bytes),
                               run.scenario.platform.find_link(use.name)->bandwidth_Bps * run.schedule.makespan_s)});
  const std::string rest =
      links.size() > shown ? fmt::format("  and {} that moved less: see --json\n", links.size() - shown) : "";
  return links.empty() ? "" : "\n" + format_table(rows) + rest;
}

std::string memory_table(const Schedule& schedule) {
  std::vector<TableRow> rows{{"memory", "peak", "capacity", "evictions"}};
  for (const NodeUse& node : schedule.nodes)
    if (node.peak_bytes > 0)
      rows.push_back({node.name, format_bytes(node.peak_bytes),
                      node.capacity_bytes > 0 ? format_bytes(node.capacity_bytes) : "-",
                      std::to_string(node.evictions)});
  return rows.size() > 1 ? "\n" + format_table(rows) : "";
}

std::string improvements_table(const std::string& title, const std::vector<Improvement>& improvements) {
  std::vector<TableRow> rows{{title, "makespan", "saves", "--set"}};
  for (const Improvement& tried : std::span(improvements).first(std::min<std::size_t>(10, improvements.size())))
    rows.push_back({tried.label, format_seconds(tried.makespan_s), percent_of(tried.gain, 1),
                    tried.kind == "kernel" ? quote(tried.settings.front())
                                           : fmt::format("'{}'", fmt::join(tried.settings, "' '"))});
  return rows.size() > 1 ? "\n" + format_table(rows) : "";
}

std::string explanation_text(const Explanation& explanation) {
  const std::vector<Improvement>& resources = explanation.resources;
  std::string text = "\nWhat would shorten the run: ";
  if (resources.empty() || resources.front().gain <= std::max(explanation.noise, 0.001))
    text += "no single link, kernel or memory.\n";
  else
    text += fmt::format("{}, by {}.\n", resources.front().label, percent_of(resources.front().gain, 1));
  text += improvements_table("one resource", resources) + improvements_table("the machine", explanation.upgrades);
  if (explanation.noise > 0.011)
    text += fmt::format("\n  A change of 1% in the bandwidths moves this run by {}: smaller gains may be luck.\n",
                        percent_of(explanation.noise, 1));
  return text;
}

} // namespace

std::string verdict_text(const Verdict& verdict) {
  std::string text =
      fmt::format("Gate {}: {} against {} in {} ({:+.2f}%, tolerance {:g}%)\n", verdict.passed() ? "passed" : "FAILED",
                  format_seconds(verdict.makespan_s), format_seconds(verdict.baseline_s), verdict.file,
                  100 * verdict.change(), 100 * verdict.tolerance);
  for (const std::string& change : verdict.changes)
    text += "  " + change + "\n";
  if (verdict.change() < -verdict.tolerance)
    text += "  The run is faster than its baseline: store a new one to keep the gain.\n";
  return text;
}

std::string summary_text(const FinishedRun& run, const Findings& findings) {
  std::string text =
      headline_text(run, findings) + workers_table(run.schedule) + links_table(run) + memory_table(run.schedule);
  if (findings.explanation)
    text += explanation_text(*findings.explanation);
  if (findings.verdict)
    text += "\n" + verdict_text(*findings.verdict);
  return text;
}

} // namespace nodetwin

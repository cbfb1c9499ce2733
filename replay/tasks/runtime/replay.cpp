#include "replay/tasks/runtime/replay.hpp"

#include "replay/tasks/runtime/bounds.hpp"
#include "replay/tasks/runtime/draws.hpp"
#include "replay/tasks/runtime/recorded_plan.hpp"
#include "replay/tasks/runtime/runtime.hpp"
#include "replay/tasks/schedulers/planned.hpp"
#include "replay/tasks/schedulers/registry.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

namespace {

Platform with_drawn_bandwidths(Platform platform, std::uint64_t seed) {
  NormalDraws draw(~seed); // The durations use the seed itself.
  for (Link& link : platform.links)
    link.bandwidth_Bps = std::max(1.0, link.bandwidth_Bps * lognormal_factor(link.spread, draw()));
  return platform;
}

std::optional<std::size_t> core_workers(const Platform& platform, const Workload& workload,
                                        const ReplayOptions& options) {
  if (options.cpus || !workload.recording)
    return options.cpus;
  if (platform.memory_nodes().size() - platform.hosts_of(HostKind::Ram).size() < workload.recording->devices)
    return std::nullopt;
  return std::min(workload.recording->cores, platform.hosts_of(HostKind::Cpu).size());
}

/// A trace's recorded times include what its runtime spent before each task, unless the platform or the user say.
Overheads overheads_of(const KernelModels& kernels, const Workload& workload, const ReplayOptions& options) {
  Overheads overheads = kernels.overheads;
  if (workload.recording && options.durations != Durations::Model)
    for (const auto cost : {&Overheads::cpu_task_s, &Overheads::gpu_task_s})
      if (overheads.*cost == 0)
        overheads.*cost = workload.recording->overheads.*cost;
  return overheads;
}

/// A program of streams and bound tasks has nothing left to schedule: a device takes its work as it comes.
bool is_hand_written_pipeline(const Workload& workload) {
  return std::ranges::any_of(workload.tasks, [](const Task& task) { return task.stream != 0; }) &&
         std::ranges::all_of(workload.tasks,
                             [](const Task& task) { return task.kind != TaskKind::Compute || task.on != 0; });
}

std::string_view scheduler_name(const Workload& workload, const ReplayOptions& options) {
  if (!options.scheduler.empty())
    return options.scheduler;
  if (workload.recording && options.durations != Durations::Model)
    return recorded_scheduler;
  return is_hand_written_pipeline(workload) ? "eager" : default_scheduler;
}

void count_tasks(const Workload& workload, const Costs& costs, Schedule& schedule) {
  bool all_flops_known = true;
  TaskId extrapolated = no_task;
  for (TaskId task = 0; task < workload.tasks.size(); ++task) {
    const WorkerId worker = schedule.runs[task].worker;
    if (worker == no_worker)
      continue;
    ++schedule.tasks;
    const Prediction* model = costs.prediction(task, schedule.workers[worker].group);
    const double given = workload.types[workload.tasks[task].type].flops;
    const double flops = given > 0 || model == nullptr ? given : model->flops;
    schedule.flops += flops;
    all_flops_known = all_flops_known && (flops > 0 || schedule.runs[task].end_s == schedule.runs[task].start_s);
    if (model != nullptr && model->extrapolated && schedule.extrapolated_tasks++ == 0)
      extrapolated = task;
  }
  if (!all_flops_known)
    schedule.flops = 0;
  if (extrapolated != no_task)
    schedule.warnings.push_back(fmt::format(
        "{} durations are extrapolated beyond the sizes that were measured, first for kernel {} at {} on {}",
        schedule.extrapolated_tasks, quote(workload.kernel_of(extrapolated)),
        format_bytes(workload.types[workload.tasks[extrapolated].type].bytes),
        schedule.workers[schedule.runs[extrapolated].worker].name));
}

void warn_of_missing_routes(const Paths& paths, Schedule& schedule) {
  for (const Worker& worker : schedule.workers)
    if ((paths.hops(0, worker.node).empty() || paths.hops(worker.node, 0).empty()) && worker.is_device)
      schedule.warnings.push_back(
          fmt::format("{} lacks a route to or from RAM; this run did not need it", worker.name));
}

void warn_of_full_ram(Schedule& schedule) {
  for (const NodeUse& node : schedule.nodes)
    if (node.capacity_bytes > 0 && node.peak_bytes > node.capacity_bytes)
      schedule.warnings.push_back(fmt::format("the run needs {} of {}, which has {}; swapping is not simulated",
                                              format_bytes(node.peak_bytes), node.name,
                                              format_bytes(node.capacity_bytes)));
}

} // namespace

Schedule replay(const Platform& platform, const KernelModels& kernels, const Workload& workload,
                const ReplayOptions& options) {
  if (options.durations == Durations::Recorded && !workload.recording)
    throw InputError({workload.source}, "--durations recorded needs a trace (tasks.rec)");
  Schedule schedule{.scheduler = std::string(scheduler_name(workload, options))};
  const bool follows_trace = equals_ignoring_case(schedule.scheduler, recorded_scheduler);
  const SchedulerFactory make_scheduler = follows_trace ? nullptr : find_scheduler(schedule.scheduler);

  Engine engine(options.seed ? with_drawn_bandwidths(platform, *options.seed) : platform);
  Crew crew = make_crew(platform, engine.paths(), core_workers(platform, workload, options));
  const Plan plan = follows_trace ? recorded_plan(workload, crew) : Plan{};
  const Costs costs(crew, kernels, workload, options);
  {
    const Overheads overheads = overheads_of(kernels, workload, options);
    Runtime runtime(platform, overheads, workload, crew, costs, options, engine, schedule);
    const std::unique_ptr<Scheduler> scheduler =
        follows_trace ? follow_plan(runtime.machine(), plan) : make_scheduler(runtime.machine());
    runtime.run(*scheduler);
  }
  count_tasks(workload, costs, schedule);
  warn_of_missing_routes(engine.paths(), schedule);
  warn_of_full_ram(schedule);
  // A bound that the run meets exactly can come out a rounding error above it.
  const auto rounded = [&](double bound_s) {
    return bound_s > schedule.makespan_s && bound_s < schedule.makespan_s * (1 + 1e-9) ? schedule.makespan_s : bound_s;
  };
  schedule.area_bound_s = rounded(area_bound(workload, crew, costs));
  schedule.critical_path_bound_s = rounded(critical_path_bound(workload, crew, costs));
  return schedule;
}

} // namespace nodetwin

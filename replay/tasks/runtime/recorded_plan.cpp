#include "replay/tasks/runtime/recorded_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

Plan recorded_plan(const Workload& workload, const Workers& workers) {
  if (!workload.recording)
    throw InputError({workload.source}, "--scheduler recorded needs a trace (tasks.rec); for tasks that name their "
                                        "worker with \"on\", use --scheduler given");
  const Recording& recording = *workload.recording;
  const std::size_t cores = workers.all.size() - workers.devices;
  if (recording.cores > cores || recording.devices > workers.devices)
    throw InputError({workload.source},
                     fmt::format("the trace ran on {} cores and {} devices, and this run has {} and {}; choose a "
                                 "--scheduler other than recorded",
                                 recording.cores, recording.devices, cores, workers.devices));
  // Clocks can put a task's start before its predecessor's; such an order would never run.
  std::vector<double> starts(workload.tasks.size(), 0);
  Plan plan;
  for (const TaskId task : workload.order) {
    const RecordedRun& run = recording.runs[task];
    starts[task] = run.start_s;
    for (const TaskId before : workload.predecessors[task])
      starts[task] = std::max(starts[task], starts[before]);
    if (workload.tasks[task].kind == TaskKind::Compute)
      plan.push_back({task, static_cast<WorkerId>(run.on_device ? run.index : workers.devices + run.index)});
  }
  std::ranges::stable_sort(plan, {}, [&](const Placement& step) { return starts[step.task]; });
  return plan;
}

} // namespace nodetwin

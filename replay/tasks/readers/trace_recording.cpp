#include "replay/tasks/readers/trace_recording.hpp"

#include "replay/tasks/graph/statistics.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace nodetwin {

namespace {

/// StarPU numbers its device workers first, and its RAM nodes first. So the workers before the first one on node 0
/// drive devices, whose nodes follow the last one that a core uses.
std::map<std::uint32_t, RecordedRun> place_workers(const std::vector<TraceJob>& jobs, Recording& recording) {
  std::map<std::uint32_t, std::uint32_t> nodes;
  for (const TraceJob& job : jobs)
    if (job.kind == TaskKind::Compute)
      nodes.emplace(job.worker, job.node);
  const auto first_core = std::ranges::find_if(nodes, [](const auto& worker) { return worker.second == 0; });
  std::uint32_t first_device_node = UINT32_MAX;
  std::map<std::uint32_t, std::uint32_t> workers_on;
  std::uint32_t workers_each = 1;
  for (auto worker = nodes.begin(); worker != first_core; ++worker)
    workers_each = std::max(workers_each, ++workers_on[worker->second]);
  for (auto worker = nodes.begin(); worker != first_core; ++worker) {
    const std::uint32_t devices_before = std::min(worker->first / workers_each, worker->second - 1);
    first_device_node = std::min(first_device_node, worker->second - devices_before);
  }
  recording.workers_per_device = workers_each;
  recording.first_device_node = first_device_node;

  std::map<std::uint32_t, RecordedRun> places;
  for (const auto& [worker, node] : nodes)
    if (node >= first_device_node) {
      places[worker] = {true, node - first_device_node};
      recording.devices = std::max<std::size_t>(recording.devices, places[worker].index + 1);
    } else {
      places[worker] = {false, static_cast<std::uint32_t>(recording.cores++)};
    }
  return places;
}

/// The time from when a task could have started to when it did. On a device that includes waits for data, which the
/// simulation makes itself; the median leaves them out.
void measure_task_overheads(const Workload& workload, Recording& recording) {
  std::vector<double> ready_s(workload.tasks.size(), 0);
  std::vector<TaskId> by_start;
  for (const TaskId task : workload.order) {
    ready_s[task] = workload.tasks[task].submit_s;
    for (const TaskId before : workload.predecessors[task])
      ready_s[task] = std::max({ready_s[task], ready_s[before], recording.runs[before].end_s});
    if (workload.tasks[task].kind == TaskKind::Compute)
      by_start.push_back(task);
  }
  std::ranges::stable_sort(by_start, {}, [&](TaskId task) { return recording.runs[task].start_s; });
  std::vector<double> free_s(recording.devices + recording.cores, 0);
  std::vector<double> core_gaps;
  std::vector<double> device_gaps;
  for (const TaskId task : by_start) {
    const RecordedRun& run = recording.runs[task];
    const double was_free_s =
        std::exchange(free_s[run.on_device ? run.index : recording.devices + run.index], run.end_s);
    (run.on_device ? device_gaps : core_gaps)
        .push_back(std::max(0.0, run.start_s - std::max(was_free_s, ready_s[task])));
  }
  recording.overheads.cpu_task_s = robust_mean(core_gaps);
  recording.overheads.gpu_task_s = median_of(device_gaps);
}

} // namespace

Recording recording_of(const Workload& workload, const std::vector<TraceJob>& jobs,
                       const std::vector<std::uint32_t>& records, double first_start_s) {
  Recording recording{.runs = std::vector<RecordedRun>(records.size())};
  const std::map<std::uint32_t, RecordedRun> places = place_workers(jobs, recording);
  std::vector<double> submit_gaps;
  double submitted_s = -1;
  for (TaskId task = 0; task < records.size(); ++task) {
    const TraceJob& job = jobs[records[task]];
    if (job.kind != TaskKind::Compute)
      continue;
    RecordedRun& run = recording.runs[task] = places.at(job.worker);
    run.start_s = job.start_s - first_start_s;
    run.end_s = job.end_s - first_start_s;
    recording.span_s = std::max(recording.span_s, run.end_s);
    if (const double before_s = std::exchange(submitted_s, job.submit_s); before_s >= 0 && job.submit_s >= before_s)
      submit_gaps.push_back(job.submit_s - before_s);
  }
  recording.overheads.submit_s = median_of(submit_gaps);
  measure_task_overheads(workload, recording);
  // A trace shows this only if it evicts. Two calls each of cudaFree and cudaMalloc took this long on an H100.
  constexpr double starpu_evict_s = 250e-6;
  recording.overheads.evict_s = recording.devices > 0 ? starpu_evict_s : 0;
  return recording;
}

} // namespace nodetwin

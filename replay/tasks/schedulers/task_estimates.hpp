#pragma once

#include "replay/tasks/schedulers/outlook.hpp"

#include <algorithm>

namespace nodetwin {

/// What a task would cost on a worker, with its part of the costs that it shares with other tasks.
class TaskEstimates {
protected:
  explicit TaskEstimates(MachineState& machine)
      : machine_(machine), workers_(machine.workers()), outlook_(machine),
        devices_(static_cast<WorkerId>(std::ranges::count(workers_, true, &Worker::is_device))) {}

  bool is_device(WorkerId worker) const { return worker < devices_; }
  double copy_s(TaskId task, WorkerId worker) const {
    return machine_.transfer_estimate(task, workers_[worker].node, MachineState::Estimate::Measured);
  }
  bool updates(TaskId task) const {
    return std::ranges::any_of(machine_.accesses(task),
                               [](const Access& access) { return reads(access.mode) && writes(access.mode); });
  }
  double backlog_s(WorkerId worker) const { return machine_.backlog_s(workers_[worker].node); }

  /// The task's share of its copies, which also serve the later tasks on the same data.
  double shared_copy_s(TaskId task, WorkerId worker) const {
    const double whole_s = copy_s(task, worker);
    if (whole_s == 0)
      return 0;
    double missing = 1;
    double share = 1;
    for (const auto& [data, mode] : machine_.accesses(task)) {
      if (!reads(mode) || machine_.is_valid(data, workers_[worker].node))
        continue;
      const auto bytes = static_cast<double>(machine_.bytes(data));
      missing += bytes;
      share += bytes / std::max<double>(outlook_.uses_left(data), 1);
    }
    return whole_s * share / missing;
  }

  /// With its share of its kernel's first call.
  double work_s(TaskId task, WorkerId worker) {
    const double first_call_s = machine_.first_call_s(task, worker);
    return machine_.duration(task, worker) + (first_call_s > 0 ? first_call_s / outlook_.kernel_calls(task) : 0);
  }

  /// The number of tasks, this one among them, that its first successor waits for.
  std::size_t joined_with(TaskId task) const {
    const std::span<const TaskId> next = machine_.successors(task);
    return next.empty() ? 1 : machine_.predecessors(next.front()).size();
  }

  /// What it costs to make the task's results away from those of the tasks that it joins with.
  double rejoin_s(TaskId task, WorkerId away, WorkerId home) const {
    const auto joined = static_cast<double>(joined_with(task));
    double seconds = 0;
    for (const auto& [data, mode] : machine_.accesses(task))
      if (mode == Mode::Write)
        seconds += machine_.copy_seconds(workers_[away].node, workers_[home].node, machine_.bytes(data));
    return seconds * (joined - 1) / joined;
  }

  MachineState& machine_;
  std::span<const Worker> workers_;
  Outlook outlook_;
  WorkerId devices_; ///< Their number, which is also the first core.
};

} // namespace nodetwin

#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

#include <unordered_map>
#include <vector>

namespace nodetwin {

/// What the whole graph says about the rest of a run: how critical each task is, and what its data is still needed for.
class Outlook {
public:
  explicit Outlook(const MachineState& machine);

  /// The task's time on its fastest worker.
  double fastest_s(TaskId task) const { return fastest_s_[task]; }
  /// The longest path from the task's start to the end of the run, each task on its fastest worker.
  double path_s(TaskId task) const { return paths_s_[task]; }
  /// Tasks in the order of falling path_s(): `rank` 0 is the most critical.
  std::uint32_t rank(TaskId task) const { return ranks_[task]; }
  TaskId task(std::uint32_t rank) const { return tasks_[rank]; }

  /// An upper bound on the work that depends on the task.
  double blocked_s(TaskId task) const { return blocked_s_[task]; }

  /// Counted over the tasks that are not placed yet.
  std::uint32_t uses_left(DataId data) const { return uses_left_[data]; }
  std::uint32_t writes_left(DataId data) const { return writes_left_[data]; }
  double work_left_s() const { return work_left_s_; }
  void placed(TaskId task);
  void unplaced(TaskId task);
  double work_done_s() const { return work_s_ - work_left_s_; }
  std::uint64_t data_bytes() const { return data_bytes_; }

  /// The work is best split between the cores and the devices by giving the cores the tasks that a device speeds up
  /// by less than this; 0 without both.
  double break_even_speedup() const { return split_.speedup; }
  /// The share of the work that the devices then keep.
  double device_share() const { return split_.device_share; }
  /// The number of tasks with this task's kernel.
  double kernel_calls(TaskId task);

  struct Split {
    double speedup = 0;
    double device_share = 1;
  };

private:
  void bound_blocked_work();

  const MachineState& machine_;
  std::vector<double> fastest_s_;
  std::vector<double> paths_s_;
  std::vector<float> blocked_s_;
  std::vector<std::uint32_t> ranks_;
  std::vector<TaskId> tasks_;
  std::vector<std::uint32_t> uses_left_;
  std::vector<std::uint32_t> writes_left_;
  double work_left_s_ = 0;
  double work_s_ = 0;
  std::uint64_t data_bytes_ = 0;
  Split split_;
  std::unordered_map<std::string_view, double> kernel_calls_; ///< Counted when first needed.
};

} // namespace nodetwin

#pragma once

#include "replay/tasks/schedulers/outlook.hpp"
#include "replay/tasks/schedulers/task_pool.hpp"

namespace nodetwin {

/// What each worker has been given and has not ended: its time, its memory and the data that it is updating.
class Commitments {
public:
  struct Load {
    TaskPool planned; ///< Prefetched, and not yet handed out.
    std::size_t tasks = 0;
    std::uint64_t bytes = 0;
    std::uint64_t owned_bytes = 0; ///< Written here, and to be written again.
    double held_s = 0;             ///< Of the tasks handed out.
    double running_s = 0;
    double started_s = 0;
  };

  Commitments(MachineState& machine, Outlook& outlook);

  Load& of(WorkerId worker) { return loads_[worker]; }
  const Load& of(WorkerId worker) const { return loads_[worker]; }
  /// The last writer, while more writes are to come; else no_worker.
  WorkerId owner(DataId data) const { return owners_[data]; }
  /// How long the worker needs for the tasks handed out to it, and for the planned ones too.
  double held_for_s(WorkerId worker) const;
  double busy_for_s(WorkerId worker) const { return held_for_s(worker) + loads_[worker].planned.work_s(); }

  void plan(TaskId task, WorkerId worker);
  /// Takes back a planned task, which has left its pool.
  void withdraw(TaskId task, WorkerId worker);
  void hand_out(TaskId task, WorkerId worker);
  void started(TaskId task, WorkerId worker);
  void finished(TaskId task, WorkerId worker);

private:
  void release(TaskId task, WorkerId worker);

  MachineState& machine_;
  Outlook& outlook_;
  std::vector<Load> loads_;
  std::vector<WorkerId> owners_;
};

} // namespace nodetwin

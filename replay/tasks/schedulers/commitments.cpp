#include "replay/tasks/schedulers/commitments.hpp"

#include <algorithm>

namespace nodetwin {

Commitments::Commitments(MachineState& machine, Outlook& outlook)
    : machine_(machine), outlook_(outlook), loads_(machine.workers().size()), owners_(machine.data_count(), no_worker) {
}

double Commitments::held_for_s(WorkerId worker) const {
  const Load& load = loads_[worker];
  return load.held_s - std::min(load.running_s, machine_.now() - load.started_s);
}

void Commitments::plan(TaskId task, WorkerId worker) {
  Load& load = loads_[worker];
  load.planned.insert(outlook_.rank(task), {task, machine_.duration(task, worker), 0});
  ++load.tasks;
  outlook_.placed(task);
  for (const auto& [data, mode] : machine_.accesses(task)) {
    const std::uint64_t bytes = machine_.bytes(data);
    load.bytes += bytes;
    if (!writes(mode))
      continue;
    if (owners_[data] != no_worker)
      loads_[owners_[data]].owned_bytes -= bytes;
    owners_[data] = outlook_.writes_left(data) > 0 ? worker : no_worker;
    if (owners_[data] != no_worker)
      load.owned_bytes += bytes;
  }
}

void Commitments::release(TaskId task, WorkerId worker) {
  Load& load = loads_[worker];
  --load.tasks;
  for (const Access& access : machine_.accesses(task))
    load.bytes -= machine_.bytes(access.data);
}

void Commitments::withdraw(TaskId task, WorkerId worker) {
  release(task, worker);
  outlook_.unplaced(task);
}

void Commitments::hand_out(TaskId task, WorkerId worker) {
  loads_[worker].held_s += machine_.duration(task, worker);
}

void Commitments::started(TaskId task, WorkerId worker) {
  loads_[worker].started_s = machine_.now();
  loads_[worker].running_s = machine_.duration(task, worker);
}

void Commitments::finished(TaskId task, WorkerId worker) {
  release(task, worker);
  Load& load = loads_[worker];
  load.held_s = load.tasks == 0 ? 0 : load.held_s - load.running_s;
  load.running_s = 0;
}

} // namespace nodetwin

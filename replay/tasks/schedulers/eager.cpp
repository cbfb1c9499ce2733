#include "replay/tasks/schedulers/policies.hpp"
#include "replay/tasks/schedulers/task_queue.hpp"

namespace nodetwin {

namespace {

/// One queue for all: a worker with room takes the first task that it can run.
class CentralQueue final : public Scheduler {
public:
  CentralQueue(const MachineState& machine, bool by_priority)
      : machine_(machine), by_priority_(by_priority), audiences_(machine) {}

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    queue_.push(audiences_.of(task), task, by_priority_ ? machine_.priority(task) : 0);
    return no_worker;
  }

  TaskId pop(WorkerId worker) override { return queue_.pop(audiences_.including(worker)); }

private:
  const MachineState& machine_;
  bool by_priority_;
  Audiences audiences_;
  SharedQueue queue_;
};

} // namespace

std::unique_ptr<Scheduler> make_eager(MachineState& machine) {
  return std::make_unique<CentralQueue>(machine, false);
}

std::unique_ptr<Scheduler> make_prio(MachineState& machine) {
  return std::make_unique<CentralQueue>(machine, true);
}

} // namespace nodetwin

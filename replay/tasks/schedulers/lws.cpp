#include "replay/tasks/schedulers/policies.hpp"
#include "replay/tasks/schedulers/task_queue.hpp"

namespace nodetwin {

namespace {

/// Work stealing. A task goes to the worker that released it. Owners take their oldest task of top priority, and
/// thieves the newest, from the nearest worker that has one.
class WorkStealing final : public Scheduler {
public:
  explicit WorkStealing(const MachineState& machine)
      : machine_(machine), audiences_(machine), queues_(machine.workers().size()) {}

  WorkerId push(TaskId task, WorkerId released_by) override {
    WorkerId owner = released_by;
    while (owner == no_worker || machine_.duration(task, owner) == never)
      owner = static_cast<WorkerId>(turn_++ % queues_.size());
    queues_[owner].push(audiences_.of(task), task, machine_.priority(task));
    return no_worker;
  }

  TaskId pop(WorkerId worker) override {
    const std::vector<std::size_t>& audiences = audiences_.including(worker);
    TaskId task = queues_[worker].pop(audiences);
    const std::size_t count = queues_.size();
    for (std::size_t distance = 1; task == no_task && distance < count; ++distance)
      for (const std::size_t victim : {worker - distance, worker + distance})
        if (task == no_task && victim < count && !queues_[victim].empty())
          task = queues_[victim].pop(audiences, true);
    return task;
  }

private:
  const MachineState& machine_;
  Audiences audiences_;
  std::vector<SharedQueue> queues_;
  std::size_t turn_ = 0;
};

} // namespace

std::unique_ptr<Scheduler> make_lws(MachineState& machine) {
  return std::make_unique<WorkStealing>(machine);
}

} // namespace nodetwin

#include "replay/tasks/schedulers/task_queue.hpp"

namespace nodetwin {

Audiences::Audiences(const MachineState& machine) : machine_(machine), by_worker_(machine.workers().size()) {}

std::size_t Audiences::of(TaskId task) {
  auto& [bound, groups] = key_;
  bound = machine_.bound_worker(task);
  groups.clear();
  if (bound == no_worker)
    for (const double seconds : machine_.durations(task))
      groups += seconds < never ? 'y' : 'n';
  const auto [audience, is_new] = known_.try_emplace(key_, known_.size());
  for (WorkerId worker = 0; is_new && worker < by_worker_.size(); ++worker)
    if (machine_.duration(task, worker) < never)
      by_worker_[worker].push_back(audience->second);
  return audience->second;
}

void SharedQueue::push(std::size_t audience, TaskId task, std::int32_t priority) {
  queues_[audience].push({task, pushed_++}, priority);
  ++size_;
}

TaskId SharedQueue::pop(const std::vector<std::size_t>& audiences, bool newest) {
  const auto rank = [&](const TaskQueue& queue) {
    return std::pair(queue.top_priority(), newest ? queue.top().back().order : ~queue.top().front().order);
  };
  TaskQueue* best = nullptr;
  for (const std::size_t audience : audiences)
    if (const auto found = queues_.find(audience);
        found != queues_.end() && !found->second.empty() && (best == nullptr || rank(found->second) > rank(*best)))
      best = &found->second;
  if (best == nullptr)
    return no_task;
  --size_;
  return best->take(newest ? best->top().size() - 1 : 0);
}

} // namespace nodetwin

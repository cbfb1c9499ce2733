#include "replay/tasks/schedulers/policies.hpp"
#include "replay/tasks/schedulers/task_queue.hpp"

#include <algorithm>
#include <deque>

namespace nodetwin {

namespace {

struct DequeModelRules {
  bool counts_transfers = true;
  bool pops_readiest = false;
  bool sorts_by_priority = false;
};

/// StarPU's dm family: places a task once, where it is expected to end first, and prefetches its inputs.
class DequeModel final : public Scheduler {
public:
  DequeModel(MachineState& machine, DequeModelRules rules)
      : machine_(machine), workers_(machine.workers()), rules_(rules), queues_(workers_.size()),
        loads_(workers_.size()), stalls_s_(machine.tasks().size()), alpha_(machine.parameter("alpha", 1)),
        beta_(rules.counts_transfers ? machine.parameter("beta", 1) : 0) {}

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    const double now = machine_.now();
    const std::span<const double> transfers = machine_.transfer_estimates(task, MachineState::Estimate::StarPU);
    const std::span<const double> durations = machine_.durations(task);
    const WorkerId bound = machine_.bound_worker(task);
    const auto transfer_to = [&](WorkerId worker) {
      return rules_.counts_transfers ? transfers[workers_[worker].node] : 0;
    };

    WorkerId best = bound;
    double best_cost = never;
    for (WorkerId worker = 0; bound == no_worker && worker < workers_.size(); ++worker) {
      const double seconds = durations[workers_[worker].group];
      const double transfer_s = transfer_to(worker);
      const double end_s = std::max(loads_[worker].free_at(now), now + transfer_s) + seconds;
      const double cost = alpha_ * end_s + beta_ * transfer_s;
      if (seconds < never && (cost < best_cost || best == no_worker))
        std::tie(best, best_cost) = std::pair(worker, cost);
    }

    Load& load = loads_[best];
    stalls_s_[task] = std::clamp(now + transfer_to(best) - load.free_at(now), 0.0, 1e12);
    load.queued_s += stalls_s_[task] + durations[workers_[best].group];
    queues_[best].push({task, 0}, rules_.sorts_by_priority ? machine_.priority(task) : 0);
    machine_.prefetch(task, best, machine_.priority(task));
    return best;
  }

  TaskId pop(WorkerId worker) override {
    TaskQueue& queue = queues_[worker];
    if (queue.empty())
      return no_task;
    const TaskId task = queue.take(rules_.pops_readiest ? readiest(queue, workers_[worker].node) : 0);
    loads_[worker].hold(machine_.now(), stalls_s_[task]);
    return task;
  }

  void started(TaskId task, WorkerId worker) override {
    loads_[worker].held_s -= stalls_s_[task];
    loads_[worker].hold(machine_.now(), machine_.duration(task, worker));
  }

  void finished(TaskId task, WorkerId worker) override {
    Load& load = loads_[worker];
    load.held_s -= machine_.duration(task, worker);
    load.held_until_s = machine_.now() + load.held_s;
    if (queues_[worker].empty() && load.queued_s < 1e-12)
      load.queued_s = 0; // Rounding must not decide ties between idle workers.
  }

private:
  struct Load {
    double queued_s = 0;
    double held_s = 0;
    double held_until_s = 0;

    double free_at(double now) const { return std::max(held_until_s, now) + queued_s; }
    void hold(double now, double seconds) {
      queued_s -= seconds;
      held_s += seconds;
      held_until_s = now + held_s;
    }
  };

  /// Among the tasks of at least the head's priority, the one with fewest bytes missing. It looks at a bounded number,
  /// so that a pop costs the same however many are ready.
  std::size_t readiest(const TaskQueue& queue, std::size_t node) const {
    constexpr std::size_t window = 32;
    const std::deque<TaskQueue::Entry>& tasks = queue.top();
    const std::int32_t head_priority = rules_.sorts_by_priority ? 0 : machine_.priority(tasks.front().task);
    std::size_t best = 0;
    std::uint64_t fewest = UINT64_MAX;
    for (std::size_t index = 0; index < std::min(window, tasks.size()) && fewest > 0; ++index) {
      const TaskId task = tasks[index].task;
      if (!rules_.sorts_by_priority && machine_.priority(task) < head_priority)
        continue;
      if (const std::uint64_t missing = machine_.missing_bytes(task, node); missing < fewest)
        std::tie(best, fewest) = std::pair(index, missing);
    }
    return best;
  }

  MachineState& machine_;
  std::span<const Worker> workers_;
  DequeModelRules rules_;
  std::vector<TaskQueue> queues_;
  std::vector<Load> loads_;
  std::vector<double> stalls_s_; ///< By task: how long its worker is expected to wait for its inputs.
  double alpha_;                 ///< StarPU's weight on the expected end.
  double beta_;                  ///< And on the time of the copies.
};

} // namespace

std::unique_ptr<Scheduler> make_dm(MachineState& machine) {
  return std::make_unique<DequeModel>(machine, DequeModelRules{.counts_transfers = false});
}

std::unique_ptr<Scheduler> make_dmda(MachineState& machine) {
  return std::make_unique<DequeModel>(machine, DequeModelRules{});
}

std::unique_ptr<Scheduler> make_dmdar(MachineState& machine) {
  return std::make_unique<DequeModel>(machine, DequeModelRules{.pops_readiest = true});
}

std::unique_ptr<Scheduler> make_dmdas(MachineState& machine) {
  return std::make_unique<DequeModel>(machine, DequeModelRules{.pops_readiest = true, .sorts_by_priority = true});
}

} // namespace nodetwin

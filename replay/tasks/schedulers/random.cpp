#include "replay/tasks/schedulers/policies.hpp"

#include <boost/random/uniform_real_distribution.hpp>

#include <algorithm>
#include <deque>
#include <random>
#include <vector>

namespace nodetwin {

namespace {

/// Draws each task's worker, with odds in proportion to its speed at that task.
class RandomWorker final : public Scheduler {
public:
  explicit RandomWorker(const MachineState& machine)
      : machine_(machine), engine_(machine.seed()), queues_(machine.workers().size()), odds_(queues_.size()) {}

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    double total = 0;
    for (WorkerId worker = 0; worker < odds_.size(); ++worker)
      odds_[worker] = total += 1 / (machine_.duration(task, worker) + 1e-12);
    const double drawn = boost::random::uniform_real_distribution<double>(0, total)(engine_);
    const auto worker = static_cast<WorkerId>(std::ranges::upper_bound(odds_, drawn) - odds_.begin());
    queues_[worker].push_back(task);
    return worker;
  }

  TaskId pop(WorkerId worker) override {
    if (queues_[worker].empty())
      return no_task;
    const TaskId task = queues_[worker].front();
    queues_[worker].pop_front();
    return task;
  }

private:
  const MachineState& machine_;
  std::mt19937_64 engine_;
  std::vector<std::deque<TaskId>> queues_;
  std::vector<double> odds_; ///< Cumulative.
};

} // namespace

std::unique_ptr<Scheduler> make_random(MachineState& machine) {
  return std::make_unique<RandomWorker>(machine);
}

} // namespace nodetwin

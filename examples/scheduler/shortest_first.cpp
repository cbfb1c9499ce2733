// A scheduling policy outside nodetwin: each task goes to the worker that would end it first, and each worker runs
// its shortest task first.
//
//   c++ -std=c++20 -shared -fPIC $(pkg-config --cflags nodetwin) shortest_first.cpp -o shortest_first.so
//   nodetwin replay h100 cholesky:tiles=10,tile=1024 --scheduler ./shortest_first.so

#include <replay/schedulers/scheduler.hpp>

#include <map>
#include <vector>

using namespace nodetwin;

class ShortestFirst final : public Scheduler {
public:
  explicit ShortestFirst(MachineState& machine)
      : machine_(machine), queues_(machine.workers().size()), loads_s_(queues_.size(), 0) {}

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    const auto end_on = [&](WorkerId worker) { return loads_s_[worker] + machine_.duration(task, worker); };
    WorkerId best = 0;
    for (WorkerId worker = 1; worker < queues_.size(); ++worker)
      if (end_on(worker) < end_on(best))
        best = worker;
    loads_s_[best] = end_on(best);
    queues_[best].emplace(machine_.duration(task, best), task);
    machine_.prefetch(task, best, 0);
    return best;
  }

  TaskId pop(WorkerId worker) override {
    return queues_[worker].empty() ? no_task : queues_[worker].extract(queues_[worker].begin()).mapped();
  }

  void finished(TaskId task, WorkerId worker) override { loads_s_[worker] -= machine_.duration(task, worker); }

private:
  MachineState& machine_;
  std::vector<std::multimap<double, TaskId>> queues_;
  std::vector<double> loads_s_;
};

NODETWIN_SCHEDULER(ShortestFirst)

#pragma once

#include "replay/run/collective_runner.hpp"
#include "replay/tasks/runtime/commute_locks.hpp"
#include "replay/tasks/runtime/machine_view.hpp"

#include <boost/dynamic_bitset.hpp>
#include <unordered_map>

namespace nodetwin {

/// Takes tasks from submission to their end: releases them to the scheduler, and drives the workers.
class Runtime {
public:
  Runtime(const Scenario& scenario, const Workload& workload, const Workers& workers, const Costs& costs,
          Engine& engine, Schedule& schedule);

  MachineView& machine() { return machine_; }
  /// Throws an InputError if the run stalls, or if the scheduler breaks its contract.
  void run(Scheduler& scheduler);

private:
  enum class Stage : std::uint8_t { Waiting, Pushed, Taken, Ended };
  struct Slot {
    TaskId task = no_task;
    ClaimId claim = 0;
  };
  /// A device holds two tasks, so that the inputs of the second load while the first runs.
  struct Pipeline {
    std::array<Slot, 2> slots{};
    std::size_t held = 0;
    std::size_t depth = 1;
    bool running = false;
    std::optional<double> unseen_end_s{}; ///< Of a task that ended while its driver was held.
  };

  void resolve_copy_targets();
  void settle();
  void release(TaskId task);
  bool is_handed_over(TaskId task) const;
  void make_ready(TaskId task);
  void start_collective(TaskId task);
  void push(TaskId task);
  void end(TaskId task);
  void preload(TaskId task) const;
  void preload_successors(TaskId task) const;

  void offer_to(const boost::dynamic_bitset<>& workers, std::size_t first, std::size_t end);
  bool device_answers_first();
  void offer_tasks();
  bool take(WorkerId worker);
  void advance(WorkerId worker);
  void start(WorkerId worker);
  void finish(WorkerId worker);
  void resume(NodeId node);
  void advance_unassigned(TaskId task);
  void update_room(WorkerId worker);
  [[noreturn]] void fail(TaskId task, const std::string& cause) const;

  const Overheads& overheads_;
  const Workload& workload_;
  const Workers& workers_;
  const Costs& costs_;
  Engine& engine_;
  Schedule& schedule_;
  FirstCalls first_calls_;
  Memory memory_;
  Drivers drivers_;
  Mover mover_;
  Coherence coherence_;
  MachineView machine_;
  CollectiveRunner collectives_;
  CommuteLocks locks_;
  Scheduler* scheduler_ = nullptr;
  bool locks_when_taken_ = false;

  std::vector<std::uint32_t> unmet_; ///< By task: its predecessors that have not ended.
  std::vector<Stage> stages_;
  std::vector<TaskId> released_;
  std::size_t tasks_left_;
  WorkerId released_by_ = no_worker;
  std::vector<NodeId> copy_targets_; ///< By place.
  std::unordered_map<TaskId, ClaimId> unassigned_claims_;

  std::vector<Pipeline> pipelines_;
  std::array<boost::dynamic_bitset<>, 2>
      with_room_;   ///< Workers that can take a task, by the number of tasks that they hold.
  Worklist called_; ///< Workers that should ask the scheduler again.
  std::vector<std::uint8_t> offered_groups_;
  bool offered_ = false;    ///< Whether a task was pushed for any worker at this instant.
  bool device_won_ = false; ///< The last race with the cores.
  std::size_t pushed_ = 0;  ///< The tasks that the scheduler holds.
};

} // namespace nodetwin

#include "replay/tasks/schedulers/commitments.hpp"
#include "replay/tasks/schedulers/policies.hpp"
#include "replay/tasks/schedulers/task_estimates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace nodetwin {

namespace {

/// Whether the first two devices copy to each other much faster than from RAM.
bool has_fast_peers(const MachineState& machine) {
  constexpr std::uint64_t large_bytes = 1U << 25U;
  const std::size_t first = machine.workers()[0].node;
  return 2 * machine.copy_seconds(machine.workers()[1].node, first, large_bytes) <
         machine.copy_seconds(machine.home_node(0), first, large_bytes);
}

/// nodetwin's own policy, in three rules.
/// 1. A ready task waits where it costs least: with the cores, with the device that has its data, or for any device.
/// 2. A worker plans a few of the tasks that wait for it, by their critical path and their copies.
/// 3. A worker with nothing to plan takes a task that would end sooner with it. A core also takes one that has slack.
class Twin final : public Scheduler, private TaskEstimates {
public:
  explicit Twin(MachineState& machine)
      : TaskEstimates(machine), loads_(machine, outlook_), near_(devices_),
        lookahead_(static_cast<std::size_t>(std::clamp(machine.parameter("lookahead", 6), 1.0, 1e6))),
        beta_(machine.parameter("beta", 1)),
        fits_one_device_(devices_ > 0 && outlook_.data_bytes() <= machine.capacity(workers_[0].node)),
        has_fabric_(devices_ > 1 && has_fast_peers(machine)) {
    for (WorkerId worker = 0; worker < workers_.size(); ++worker)
      if (workers_[worker].group == leaders_.size())
        leaders_.push_back(worker);
  }

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    refused_by_ = no_worker;
    const Place place = machine_.bound_worker(task) == no_worker ? place_for(task) : Place{};
    if (place.pool == nullptr)
      return plan_at_once(task);
    const double copy_s = shared_copy_s(task, place.worker);
    place.pool->insert(outlook_.rank(task), {task, work_s(task, place.worker), copy_s});
    widest_pool_ = std::max(widest_pool_, place.pool->size());
    return no_worker;
  }

  /// The most critical planned task among those with the fewest bytes missing.
  TaskId pop(WorkerId worker) override {
    while (const Choice choice = is_device(worker) ? next_for_device(worker) : next_for_core(worker))
      take(choice, worker);
    const auto missing_bytes = [&](const TaskPool::Entry& entry, double best) {
      return best == 0 ? never : static_cast<double>(machine_.missing_bytes(entry.task, workers_[worker].node));
    };
    const Choice choice = cheapest(loads_.of(worker).planned, From::MostCritical, window, missing_bytes);
    if (!choice)
      return no_task;
    const TaskId task = choice.pool->take(choice.at);
    loads_.hand_out(task, worker);
    if (is_device(worker) && !is_full(worker))
      prefetch_successor(task, worker);
    return task;
  }

  void started(TaskId task, WorkerId worker) override { loads_.started(task, worker); }

  void finished(TaskId task, WorkerId worker) override {
    refused_by_ = no_worker;
    loads_.finished(task, worker);
    for (const Access& access : machine_.accesses(task))
      if (outlook_.uses_left(access.data) == 0)
        machine_.evict_first(access.data);
  }

  Eviction eviction() const override { return Eviction::UnwantedFirst; }

private:
  static constexpr std::size_t window = 16; ///< The tasks of a pool that one choice looks at.
  static constexpr std::size_t steal_window = 4;
  static constexpr double planned_memory = 0.3; ///< The share of a device's memory that planned tasks may fill.
  static constexpr double owned_memory = 0.6;   ///< And the data that it is still updating.
  static constexpr double critical = 0.7;       ///< A path of this share of the rest of the run is critical.
  static constexpr double even_speeds = 2;      ///< Workers that differ by more than this cannot share a pool.
  static constexpr double safety = 0.85; ///< The share of the expected rest of the run that a slow choice may use.
  static constexpr double little_speedup = 0.8; ///< Of the speed-up at which cores and devices break even.

  /// A pool, and one of the workers that draw on it.
  struct Place {
    TaskPool* pool = nullptr;
    WorkerId worker = 0;
  };

  // The outlook of the run.

  /// How long the tasks not yet placed should take: by their work, or by the copies that such work has needed so far,
  /// less each piece of data's first load. The clock would be a bad guide: every delay would excuse a longer one.
  double horizon_s() const {
    const double reloads_s = copied_s_ - machine_.copy_seconds(0, workers_[0].node, outlook_.data_bytes());
    const double pace = reloads_s > 0 ? reloads_s / (outlook_.work_done_s() + 1e-12) : 0;
    return outlook_.work_left_s() * std::max(pace, outlook_.device_share()) / std::max<WorkerId>(devices_, 1);
  }

  bool is_critical(TaskId task, double delay_s = 0) const {
    return outlook_.path_s(task) + delay_s >= critical * horizon_s();
  }

  /// Whether a core can hold the task without delaying the end of the run: its path fits in what remains, the devices
  /// have other work meanwhile, and its copies cost them little.
  bool has_slack(TaskId task, WorkerId core) const {
    const double core_s = machine_.duration(task, core);
    const double spare_s = safety * horizon_s() - (core_s + outlook_.path_s(task) - outlook_.fastest_s(task));
    if (!(spare_s >= 0) || device_tasks() < devices_ + 1 || !is_worth_a_border(task, core))
      return false;
    const double other_work_s = std::max(outlook_.work_left_s() - outlook_.blocked_s(task), pooled_s());
    if (core_s / 2 * outlook_.work_left_s() > other_work_s * horizon_s())
      return false;
    const double fetch_s = copy_s(task, core);
    const bool is_cheap_to_move = fetch_s / 3 + rejoin_s(task, core, 0) <= outlook_.fastest_s(task);
    return 2 * fetch_s <= spare_s && (is_cheap_to_move || !fits_one_device_);
  }

  /// The tasks that the devices hold, and those that wait for them.
  std::size_t device_tasks() const {
    std::size_t tasks = for_devices_.size();
    for (WorkerId device = 0; device < devices_; ++device)
      tasks += near_[device].size() + loads_.of(device).tasks;
    return tasks;
  }

  double pooled_s() const {
    double seconds = for_devices_.work_s();
    for (const TaskPool& pool : near_)
      seconds += pool.work_s();
    return seconds;
  }

  bool exceeds(std::uint64_t bytes, double share, WorkerId device) const {
    return static_cast<double>(bytes) > share * static_cast<double>(machine_.capacity(workers_[device].node));
  }

  bool is_full(WorkerId device) const {
    const Commitments::Load& load = loads_.of(device);
    return load.tasks >= lookahead_ || exceeds(load.bytes, planned_memory, device);
  }

  // Rule 1: where a task waits.

  /// The workers of one kind, as a task sees them.
  struct Kind {
    double cost_s = never;
    double fastest_s = never;
    double slowest_s = 0;
    bool is_even() const { return fastest_s < never && slowest_s <= even_speeds * fastest_s; }
  };

  /// No pool for a task that the workers of its kind are very unequal at: it would let any of them take it.
  Place place_for(TaskId task) {
    const WorkerId device = devices_ > 0 ? nearest_device(task) : 0;
    Kind cores;
    Kind devices;
    for (const WorkerId leader : leaders_) {
      Kind& kind = is_device(leader) ? devices : cores;
      const double seconds = machine_.duration(task, leader);
      kind.fastest_s = std::min(kind.fastest_s, seconds);
      kind.slowest_s = std::max(kind.slowest_s, seconds);
      if (seconds == never)
        continue;
      const WorkerId worker = workers_[device].group == workers_[leader].group ? device : leader;
      kind.cost_s = std::min(kind.cost_s, work_s(task, worker) + shared_copy_s(task, worker));
    }
    if (cores.is_even() && devices_ > 0 && copy_s(task, devices_) == 0)
      devices.cost_s += rejoin_s(task, device, devices_);
    if (cores.cost_s <= devices.cost_s)
      return {cores.is_even() ? &for_cores_ : nullptr, devices_};
    const bool is_sped_up_little = cores.fastest_s < little_speedup * outlook_.break_even_speedup() * devices.fastest_s;
    if (cores.is_even() && is_sped_up_little && has_slack(task, devices_))
      return {&for_cores_, devices_};
    return devices.is_even() ? device_place(task, device) : Place{};
  }

  /// The device that needs the least copying; of several, the least busy.
  WorkerId nearest_device(TaskId task) {
    if (devices_ == 1)
      return 0;
    const std::span<const double> copies = machine_.transfer_estimates(task, MachineState::Estimate::Measured);
    const auto cost = [&](WorkerId device) {
      return std::pair(copies[workers_[device].node], loads_.of(device).tasks + near_[device].size());
    };
    WorkerId nearest = 0;
    for (WorkerId device = 1; device < devices_; ++device)
      if (cost(device) < cost(nearest))
        nearest = device;
    return nearest;
  }

  /// With the device that holds what the task updates. New data to update is shared out among the devices, if there is
  /// enough of it. Any other task waits with the device that has most of its inputs.
  Place device_place(TaskId task, WorkerId nearest) {
    bool has_input_there = false;
    for (const auto& [data, mode] : machine_.accesses(task)) {
      if (!reads(mode))
        continue;
      if (const WorkerId owner = loads_.owner(data); writes(mode) && is_device(owner))
        return {&near_[owner], owner};
      has_input_there = has_input_there || machine_.is_valid(data, workers_[nearest].node);
    }
    const WorkerId other = (nearest + 1) % devices_;
    if (!has_input_there && rejoin_s(task, other, nearest) > work_s(task, nearest) + shared_copy_s(task, nearest))
      return {&near_[0], 0};
    const bool is_shared_out =
        updates(task) && (!fits_one_device_ || devices_ == 1 || near_[nearest].size() >= lookahead_);
    return {has_input_there && !is_shared_out ? &near_[nearest] : &for_devices_, nearest};
  }

  WorkerId plan_at_once(TaskId task) {
    const auto end_on = [&](WorkerId worker) {
      return loads_.busy_for_s(worker) + copy_s(task, worker) + work_s(task, worker);
    };
    WorkerId best = machine_.bound_worker(task);
    if (best == no_worker) {
      best = 0;
      for (WorkerId worker = 1; worker < workers_.size(); ++worker)
        if (end_on(worker) < end_on(best))
          best = worker;
    }
    plan(task, best);
    return best;
  }

  // Rule 2: what a worker plans.

  void plan(TaskId task, WorkerId worker) {
    refused_by_ = no_worker;
    loads_.plan(task, worker);
    const double before_s = backlog_s(worker);
    machine_.prefetch(task, worker, is_critical(task) ? 1 : 0);
    if (is_device(worker))
      copied_s_ += backlog_s(worker) - before_s;
  }

  void take(const Choice& choice, WorkerId worker) {
    const TaskId task = choice.pool->take(choice.at);
    for (WorkerId device = 0; device < devices_; ++device)
      if (choice.pool == &loads_.of(device).planned)
        loads_.withdraw(task, device);
    plan(task, worker);
  }

  /// A device that is short of work loads for the most critical task that follows, such as a layer's weights.
  void prefetch_successor(TaskId task, WorkerId device) {
    TaskId next = no_task;
    for (const TaskId after : machine_.successors(task))
      if (machine_.needs_worker(after) && (next == no_task || outlook_.rank(after) < outlook_.rank(next)))
        next = after;
    if (next == no_task || machine_.predecessors(next).size() > 2 || machine_.duration(next, device) == never)
      return;
    const double on_core_s = devices_ < workers_.size() ? machine_.duration(next, devices_) : never;
    if (work_s(next, device) + shared_copy_s(next, device) <= on_core_s)
      machine_.prefetch_ahead(next, device, 0);
  }

  /// A critical task does not wait for the cores, nor for the device's planned tasks.
  Choice critical_for_device(WorkerId device) {
    if (!for_cores_.empty()) {
      const TaskId task = for_cores_.first();
      const double core_s = work_s(task, devices_);
      if (is_critical(task, core_s) && end_s(task, device, copy_s(task, device)) < core_s)
        return {&for_cores_, for_cores_.begin()};
    }
    const TaskPool& planned = loads_.of(device).planned;
    if (planned.empty() || !is_full(device))
      return {};
    for (TaskPool* pool : {&near_[device], &for_devices_})
      if (!pool->empty() && pool->begin()->first < planned.begin()->first && is_critical(pool->first()))
        return {pool, pool->begin()};
    return {};
  }

  /// Whether the pool has enough left for the devices that hold fewer tasks than this one.
  bool leaves_enough(const TaskPool& pool, WorkerId device) const {
    const std::size_t tasks = loads_.of(device).tasks;
    std::size_t owed = 0;
    for (WorkerId other = 0; other < devices_; ++other)
      owed += tasks - std::min(tasks, loads_.of(other).tasks + near_[other].size());
    return pool.size() > owed;
  }

  /// In a mesh of tasks, each border between two workers is copied at every step. Over the bus, a further device must
  /// gain more than its borders cost, which grow as the root of the tasks ready at once; and a core never does.
  bool is_worth_a_border(TaskId task, WorkerId worker) const {
    constexpr std::size_t mesh_neighbours = 4;
    const bool is_mesh = machine_.successors(task).size() >= mesh_neighbours && joined_with(task) >= mesh_neighbours;
    if (worker == 0 || !fits_one_device_ || !is_mesh || (is_device(worker) && has_fabric_))
      return true;
    const double grain = rejoin_s(task, worker, 0) / outlook_.fastest_s(task);
    const double devices = worker + 1;
    return grain <= 1 ||
           (is_device(worker) && 2 * grain * devices * devices <= std::sqrt(static_cast<double>(widest_pool_)));
  }

  Choice next_for_device(WorkerId device) {
    const Commitments::Load& load = loads_.of(device);
    if (const Choice urgent = load.tasks < 2 * lookahead_ ? critical_for_device(device) : Choice{})
      return urgent;
    if (!load.planned.empty() && is_full(device))
      return {};
    // Once the link is what the device waits for, needing no copy counts for more than anything.
    const bool is_link_bound = backlog_s(device) > loads_.busy_for_s(device) / 2;
    const double copy_weight = is_link_bound ? 400 : 4;
    const auto cost = [&](const TaskPool::Entry& entry, double best) {
      const double path_s = outlook_.path_s(entry.task);
      return -path_s >= best ? never : copy_weight * copy_s(entry.task, device) - path_s;
    };
    Choice best = cheapest(near_[device], From::MostCritical, window, cost);
    if (leaves_enough(for_devices_, device) && is_worth_a_border(for_devices_.first(), device)) {
      const bool has_room = !exceeds(load.owned_bytes, owned_memory, device);
      if (!best || has_room || is_critical(for_devices_.first()))
        best = cheapest(for_devices_, From::MostCritical, window, cost, best);
    }
    return best || load.tasks > 2 ? best : steal(device);
  }

  Choice next_for_core(WorkerId core) {
    if (!loads_.of(core).planned.empty())
      return {};
    if (!for_cores_.empty())
      return {&for_cores_, for_cores_.begin()};
    const bool is_like_the_last = refused_by_ != no_worker && workers_[refused_by_].group == workers_[core].group &&
                                  workers_[refused_by_].node == workers_[core].node;
    if (devices_ == 0 || is_like_the_last)
      return {};
    Choice best = with_slack(core);
    if (!best)
      best = steal(core);
    if (!best)
      refused_by_ = core;
    return best;
  }

  // Rule 3: what a worker takes from the others.

  /// The task with slack that a device speeds up least.
  Choice with_slack(WorkerId core) {
    const auto slowdown = [&](const TaskPool::Entry& entry, double best) {
      const double fastest_s = std::max(outlook_.fastest_s(entry.task), 1e-12);
      const double seconds = machine_.duration(entry.task, core);
      if (seconds / fastest_s >= best || !has_slack(entry.task, core))
        return never;
      return (seconds + copy_s(entry.task, core)) / fastest_s;
    };
    Choice best = cheapest(for_devices_, From::LeastCritical, window, slowdown);
    for (WorkerId turn = 0; turn < devices_ && !best; ++turn)
      best = cheapest(near_[(core + turn) % devices_], From::LeastCritical, window, slowdown);
    return best;
  }

  /// How long from now the task would end if the worker planned it.
  double end_s(TaskId task, WorkerId worker, double fetch_s) {
    const double arrival_s = fetch_s > 0 ? backlog_s(worker) + fetch_s : 0;
    return std::max(loads_.busy_for_s(worker), arrival_s) + work_s(task, worker);
  }

  /// The task that would gain most by moving to this worker. Data that moves tends to come back: `beta` charges for it.
  Choice steal(WorkerId thief) {
    Choice best{.cost = 0};
    // The pool's tasks go in turn to workers that are free after `free_s`, and whose link is free after `link_s`.
    const auto weigh = [&](TaskPool& pool, WorkerId owner, std::span<const double> free_s, double link_s) {
      std::size_t ahead = pool.size();
      double work_ahead_s = pool.work_s();
      double copies_ahead_s = pool.copy_s();
      const auto loss = [&](const TaskPool::Entry& entry, double to_beat) {
        --ahead;
        work_ahead_s -= entry.work_s;
        copies_ahead_s -= entry.copy_s;
        const std::size_t turns = ahead / free_s.size();
        const double share = turns == 0 ? 0 : static_cast<double>(turns) / static_cast<double>(ahead);
        const double turn_s = free_s[ahead % free_s.size()] + share * work_ahead_s;
        const double own_copy_s = updates(entry.task) ? entry.copy_s : copy_s(entry.task, owner);
        const double arrival_s = link_s + share * copies_ahead_s + own_copy_s;
        const double end_there_s = std::max(turn_s, arrival_s) + entry.work_s;
        if (machine_.duration(entry.task, thief) - end_there_s >= to_beat)
          return never;
        if (!is_worth_a_border(entry.task, thief))
          return never;
        const double saved_s = entry.work_s + entry.copy_s;
        if (joined_with(entry.task) >= pool.size() && rejoin_s(entry.task, thief, owner) > saved_s &&
            &pool != &for_devices_)
          return never;
        const bool is_last = machine_.successors(entry.task).empty();
        const bool adopts_data = !is_device(thief) && updates(entry.task);
        const double fetch_s = adopts_data ? shared_copy_s(entry.task, thief) : copy_s(entry.task, thief);
        const double further_copies_s = is_last ? 0 : std::max(0.0, fetch_s - own_copy_s);
        return end_s(entry.task, thief, fetch_s) + beta_ * further_copies_s - end_there_s;
      };
      best = cheapest(pool, From::LeastCritical, steal_window, loss, best);
    };
    for (WorkerId device = 0; device < devices_; ++device) {
      if (device == thief)
        continue;
      TaskPool& near = near_[device];
      if (!near.empty() && !is_device(thief) && is_easily_moved(near.first(), device))
        weigh(near, device, free_times_s(0, devices_, &near), backlog_s(device));
      else if (!near.empty())
        weigh(near, device, std::array{loads_.busy_for_s(device)}, backlog_s(device));
      if (TaskPool& planned = loads_.of(device).planned; !planned.empty())
        weigh(planned, device, std::array{loads_.held_for_s(device)}, backlog_s(device));
    }
    if (is_device(thief) && leaves_enough(for_cores_, thief))
      weigh(for_cores_, devices_, free_times_s(devices_, workers_.size()), backlog_s(devices_));
    if (!is_device(thief) && !for_devices_.empty())
      weigh(for_devices_, 0, free_times_s(0, devices_), least_backlog_s());
    return best;
  }

  /// Whether the other devices will help with tasks like this one.
  bool is_easily_moved(TaskId task, WorkerId device) const {
    return copy_s(task, (device + 1) % devices_) < outlook_.fastest_s(task);
  }

  /// Rising. Valid until the next call.
  std::span<const double> free_times_s(WorkerId first, std::size_t end, const TaskPool* without = nullptr) {
    free_times_s_.clear();
    for (WorkerId worker = first; worker < end; ++worker)
      free_times_s_.push_back(loads_.busy_for_s(worker) +
                              (is_device(worker) && &near_[worker] != without ? near_[worker].work_s() : 0));
    std::ranges::sort(free_times_s_);
    return free_times_s_;
  }

  double least_backlog_s() const {
    double least_s = never;
    for (WorkerId device = 0; device < devices_; ++device)
      least_s = std::min(least_s, backlog_s(device));
    return least_s;
  }

  Commitments loads_;
  std::vector<TaskPool> near_; ///< By device: tasks whose data is there.
  TaskPool for_devices_;
  TaskPool for_cores_;
  std::size_t lookahead_; ///< The tasks that a device holds, planned or running.
  double beta_;
  bool fits_one_device_;
  bool has_fabric_;
  std::vector<WorkerId> leaders_;   ///< One worker of each group.
  double copied_s_ = 0;             ///< The time of all the prefetches to devices.
  WorkerId refused_by_ = no_worker; ///< A core that found nothing, if nothing has changed since.
  std::size_t widest_pool_ = 0;
  std::vector<double> free_times_s_;
};

} // namespace

std::unique_ptr<Scheduler> make_twin(MachineState& machine) {
  return std::make_unique<Twin>(machine);
}

} // namespace nodetwin

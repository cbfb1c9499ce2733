#include "replay/tasks/schedulers/outlook.hpp"
#include "replay/tasks/schedulers/policies.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace nodetwin {

namespace {

/// nodetwin's own policy. Ready tasks wait in pools, most critical first, and are placed as late as their copies allow.
///
/// A device keeps a few tasks planned and prefetched. It prefers those whose data it holds, and starts on new data only
/// while its memory has room, so that a large problem is worked through in blocks. A core takes what a device speeds up
/// least, and only if that should not delay the end of the run.
class Twin final : public Scheduler {
public:
  explicit Twin(MachineState& machine)
      : machine_(machine), workers_(machine.workers()), outlook_(machine), states_(workers_.size()),
        owners_(machine.data_count(), no_worker),
        devices_(static_cast<WorkerId>(std::ranges::count(workers_, true, &Worker::is_device))),
        fits_one_device_(devices_ > 0 && outlook_.data_bytes() <= machine.capacity(workers_[0].node)) {
    for (WorkerId worker = 0; worker < workers_.size(); ++worker)
      if (workers_[worker].group == leaders_.size())
        leaders_.push_back(worker);
  }

  WorkerId push(TaskId task, WorkerId /*released_by*/) override {
    Pool* pool = machine_.bound_worker(task) == no_worker ? pool_for(task) : nullptr;
    if (pool == nullptr)
      return place_at_once(task);
    pool->insert(outlook_.rank(task));
    pooled_s_ += outlook_.fastest_s(task);
    widest_pool_ = std::max(widest_pool_, pool->size());
    return no_worker;
  }

  /// The most critical planned task among those with the fewest bytes missing.
  TaskId pop(WorkerId worker) override {
    Pool& planned = states_[worker].planned;
    while (const Choice choice = workers_[worker].is_device ? next_for_device(worker) : next_for_core(worker)) {
      const TaskId task = outlook_.task(*choice.at);
      choice.pool->erase(choice.at);
      pooled_s_ -= outlook_.fastest_s(task);
      plan(task, worker);
    }
    const Choice choice = cheapest(planned, [&](TaskId task, double best) {
      return best == 0 ? never : static_cast<double>(machine_.missing_bytes(task, workers_[worker].node));
    });
    return choice ? outlook_.task(planned.extract(choice.at).value()) : no_task;
  }

  void finished(TaskId task, WorkerId worker) override {
    State& state = states_[worker];
    state.load_s -= machine_.duration(task, worker);
    --state.tasks;
    for (const Access& access : machine_.accesses(task)) {
      state.bytes -= machine_.bytes(access.data);
      if (outlook_.uses_left(access.data) == 0)
        machine_.evict_first(access.data);
    }
  }

  Eviction eviction() const override { return Eviction::UnwantedFirst; }

private:
  static constexpr std::size_t lookahead = 6; ///< The tasks that a device holds, planned or running.
  static constexpr std::size_t window = 16;   ///< The tasks of a pool that one choice looks at.
  static constexpr double planned_memory = 0.3;
  static constexpr double owned_memory = 0.6;
  static constexpr double safety = 0.8; ///< The share of the expected rest of the run that a slow choice may use.
  static constexpr double critical = 0.7;

  /// Ready tasks, by Outlook::rank().
  using Pool = std::set<std::uint32_t>;
  struct State {
    Pool planned;      ///< Placed here, and prefetched.
    Pool near;         ///< Not placed, but their data is here.
    double load_s = 0; ///< Of the tasks placed here that have not ended; likewise the next two.
    std::size_t tasks = 0;
    std::uint64_t bytes = 0;
    std::uint64_t owned_bytes = 0; ///< Written here, and to be written again.
  };
  struct Choice {
    Pool* pool = nullptr;
    Pool::iterator at{};
    double cost = never;
    explicit operator bool() const { return pool != nullptr; }
  };

  /// Looks at one end of the pool. `cost` gets a task and the best cost so far, and gives `never` to pass it over.
  template <class Cost>
  Choice cheapest(Pool& pool, const Cost& cost, Choice best = {nullptr, {}, never},
                  bool from_least_critical = false) const {
    auto next = from_least_critical ? pool.end() : pool.begin();
    for (std::size_t left = std::min(window, pool.size()); left > 0; --left) {
      const auto at = from_least_critical ? --next : next++;
      if (const double offer = cost(outlook_.task(*at), best.cost); offer < best.cost)
        best = {&pool, at, offer};
    }
    return best;
  }

  TaskId first_of(const Pool& pool) const { return outlook_.task(*pool.begin()); }
  std::span<const double> copies_s(TaskId task) const {
    return machine_.transfer_estimates(task, MachineState::Estimate::Measured);
  }
  double copy_s(TaskId task, WorkerId worker) const {
    return machine_.transfer_estimate(task, workers_[worker].node, MachineState::Estimate::Measured);
  }
  bool exceeds(std::uint64_t bytes, double share, WorkerId device) const {
    return static_cast<double>(bytes) > share * static_cast<double>(machine_.capacity(workers_[device].node));
  }

  /// How long the tasks not yet placed should take: by their work, or by the copies that such work has needed so far,
  /// less each piece of data's first load. The clock would be a bad guide: every delay would excuse a longer one.
  double horizon_s() const {
    const double reloads_s = copied_s_ - machine_.copy_seconds(0, workers_[0].node, outlook_.data_bytes());
    const double pace = reloads_s > 0 ? reloads_s / (outlook_.work_done_s() + 1e-12) : 0;
    return outlook_.work_left_s() * std::max(pace, 1.0) / std::max<WorkerId>(devices_, 1);
  }
  /// Whether the devices have other work for at least half the time that a core would hold the task.
  bool is_covered(TaskId task, double core_s) const {
    const double other_s = std::max(outlook_.work_left_s() - outlook_.blocked_s(task), pooled_s_);
    return core_s / 2 * outlook_.work_left_s() <= other_s * horizon_s();
  }
  bool is_critical(TaskId task, double delay_s = 0) const {
    return outlook_.path_s(task) + delay_s >= critical * horizon_s();
  }

  /// The time to move the task's results, relative to the time to compute them; 0 if they must move anyway.
  double grain(TaskId task) const {
    double seconds = 0;
    for (const auto& [data, mode] : machine_.accesses(task))
      if (fits_one_device_ && writes(mode))
        seconds += machine_.copy_seconds(0, workers_[0].node, machine_.bytes(data));
    return seconds == 0 ? 0 : seconds / outlook_.fastest_s(task);
  }
  bool is_fine_grained(TaskId task) const { return grain(task) > 1.5; }

  /// Null for a task that the workers of its kind are very unequal at: a pool would let any of them take it.
  Pool* pool_for(TaskId task) {
    const std::span<const double> copies = copies_s(task);
    const std::span<const double> durations = machine_.durations(task);
    std::uint32_t sharers = UINT32_MAX; // A copy also serves the later tasks on the same data.
    for (const Access& access : machine_.accesses(task))
      sharers = std::min(sharers, outlook_.uses_left(access.data));
    struct Kind {
      double cost_s = never;
      double fastest_s = never;
      double slowest_s = 0;
      bool is_even() const { return fastest_s < never && slowest_s <= 2 * fastest_s; }
    } cores, devices;
    for (const WorkerId leader : leaders_) {
      Kind& kind = workers_[leader].is_device ? devices : cores;
      const double seconds = durations[workers_[leader].group];
      kind = {std::min(kind.cost_s, seconds + copies[workers_[leader].node] / sharers),
              std::min(kind.fastest_s, seconds), std::max(kind.slowest_s, seconds)};
    }
    if (cores.cost_s <= devices.cost_s)
      return cores.is_even() ? &for_cores_ : nullptr;
    if (cores.is_even() && cores.fastest_s < safety * outlook_.break_even_speedup() * devices.fastest_s &&
        2 * cores.fastest_s + outlook_.path_s(task) < safety * horizon_s() && is_covered(task, cores.fastest_s) &&
        !is_fine_grained(task))
      return &for_cores_;
    return devices.is_even() ? &device_pool_for(task, copies) : nullptr;
  }

  /// With the device that holds what the task updates; for one that updates nothing, most of its inputs.
  Pool& device_pool_for(TaskId task, std::span<const double> copies) {
    WorkerId nearest = 0;
    for (WorkerId device = 1; device < devices_; ++device)
      if (copies[workers_[device].node] < copies[workers_[nearest].node])
        nearest = device;
    bool updates = false;
    double inputs_s = 0;
    for (const auto& [data, mode] : machine_.accesses(task)) {
      if (!reads(mode))
        continue;
      if (writes(mode) && owners_[data] < devices_)
        return states_[owners_[data]].near;
      updates = updates || writes(mode);
      inputs_s += machine_.copy_seconds(0, workers_[nearest].node, machine_.bytes(data));
    }
    return !updates && copies[workers_[nearest].node] < inputs_s / 2 ? states_[nearest].near : for_devices_;
  }

  WorkerId place_at_once(TaskId task) {
    const std::span<const double> copies = copies_s(task);
    const auto end_on = [&](WorkerId worker) {
      return states_[worker].load_s + copies[workers_[worker].node] + machine_.duration(task, worker);
    };
    WorkerId best = machine_.bound_worker(task);
    if (best == no_worker)
      for (WorkerId worker = best = 0; worker < workers_.size(); ++worker)
        if (end_on(worker) < end_on(best))
          best = worker;
    plan(task, best);
    return best;
  }

  void plan(TaskId task, WorkerId worker) {
    State& state = states_[worker];
    state.planned.insert(outlook_.rank(task));
    state.load_s += machine_.duration(task, worker);
    ++state.tasks;
    outlook_.placed(task);
    for (const auto& [data, mode] : machine_.accesses(task)) {
      state.bytes += machine_.bytes(data);
      if (!writes(mode))
        continue;
      if (owners_[data] != no_worker)
        states_[owners_[data]].owned_bytes -= machine_.bytes(data);
      owners_[data] = outlook_.writes_left(data) > 0 ? worker : no_worker;
      if (owners_[data] != no_worker)
        state.owned_bytes += machine_.bytes(data);
    }
    const double backlog_s = machine_.backlog_s(workers_[worker].node);
    machine_.prefetch(task, worker, is_critical(task) ? 1 : 0);
    if (worker < devices_)
      copied_s_ += machine_.backlog_s(workers_[worker].node) - backlog_s;
  }

  /// A critical task does not wait for the cores, nor for the device's planned tasks.
  Choice critical_for_device(WorkerId device, bool is_full) {
    State& state = states_[device];
    if (!for_cores_.empty()) {
      const TaskId task = first_of(for_cores_);
      const double core_s = machine_.duration(task, devices_);
      if (is_critical(task, core_s) && machine_.duration(task, device) + copy_s(task, device) < core_s)
        return {&for_cores_, for_cores_.begin()};
    }
    for (Pool* pool : {&state.near, &for_devices_})
      if (is_full && !pool->empty() && *pool->begin() < *state.planned.begin() && is_critical(first_of(*pool)))
        return {pool, pool->begin()};
    return {};
  }

  /// Fine-grained work pays for each border between devices, and borders grow as the root of the tasks ready at once.
  bool is_worth_a_border(TaskId task, WorkerId device) const {
    return device == 0 || !is_fine_grained(task) ||
           2 * grain(task) * (device + 1) * (device + 1) <= std::sqrt(static_cast<double>(widest_pool_));
  }

  Choice next_for_device(WorkerId device) {
    State& state = states_[device];
    const bool is_full =
        !state.planned.empty() && (state.tasks >= lookahead || exceeds(state.bytes, planned_memory, device));
    if (const Choice urgent = state.tasks < 2 * lookahead ? critical_for_device(device, is_full) : Choice{};
        urgent || is_full)
      return urgent;
    // Once the link is what the device waits for, needing no copy counts for more than anything.
    const double copy_weight = machine_.backlog_s(workers_[device].node) > state.load_s / 2 ? 400 : 4;
    const auto cost = [&](TaskId task, double best) {
      return -outlook_.path_s(task) >= best ? never : copy_weight * copy_s(task, device) - outlook_.path_s(task);
    };
    Choice best = cheapest(state.near, cost);
    if (!for_devices_.empty() && is_worth_a_border(first_of(for_devices_), device)) {
      const bool leaves_enough = state.planned.empty() || for_devices_.size() + 1 >= devices_;
      if (is_critical(first_of(for_devices_)) ||
          (leaves_enough && (!best || !exceeds(state.owned_bytes, owned_memory, device))))
        best = cheapest(for_devices_, cost, best);
    }
    return best || state.tasks > 2 ? best : steal(device);
  }

  /// A task of another device or of the cores, if it would end sooner here.
  Choice steal(WorkerId device) {
    Choice best{.cost = 0};
    const auto weigh = [&](Pool& pool, WorkerId owner, double wait_s, std::size_t owners) {
      const auto loss = [&](TaskId task, double /*best*/) {
        if (owner < devices_ && is_fine_grained(task))
          return never;
        const double turns = 1 + static_cast<double>(pool.size() - 1) / static_cast<double>(owners);
        return std::max(states_[device].load_s, copy_s(task, device)) + machine_.duration(task, device) - wait_s -
               turns * machine_.duration(task, owner);
      };
      best = cheapest(pool, loss, best);
    };
    for (WorkerId other = 0; other < devices_; ++other)
      weigh(states_[other].near, other, states_[other].load_s, 1);
    if (!for_cores_.empty())
      weigh(for_cores_, devices_, states_[devices_].load_s / 2, workers_.size() - devices_);
    return best;
  }

  Choice next_for_core(WorkerId core) {
    if (!states_[core].planned.empty())
      return {};
    if (!for_cores_.empty())
      return {&for_cores_, for_cores_.begin()};
    double device_load_s = never;
    for (WorkerId device = 0; device < devices_; ++device)
      device_load_s = std::min(device_load_s, states_[device].load_s);
    const double allowed_s = safety * (horizon_s() + device_load_s);
    const auto slowdown = [&](TaskId task, double best) {
      const double fastest_s = std::max(outlook_.fastest_s(task), 1e-12);
      const double seconds = machine_.duration(task, core);
      const double spare_s = allowed_s - (seconds + outlook_.path_s(task) - fastest_s);
      if (!(spare_s >= 0) || seconds / fastest_s >= best || !is_covered(task, seconds))
        return never;
      const double fetch_s = copy_s(task, core);
      return 2 * fetch_s > spare_s || (fits_one_device_ && fetch_s > 3 * fastest_s) ? never
                                                                                    : (seconds + fetch_s) / fastest_s;
    };
    Choice best = cheapest(for_devices_, slowdown, {}, true);
    for (WorkerId turn = 0; turn < devices_ && !best; ++turn)
      best = cheapest(states_[(core + turn) % devices_].near, slowdown, {}, true);
    return best;
  }

  MachineState& machine_;
  std::span<const Worker> workers_;
  Outlook outlook_;
  std::vector<State> states_;
  std::vector<WorkerId> owners_; ///< By data: its last writer, while more writes are to come.
  WorkerId devices_;             ///< Their number, which is also the first core.
  bool fits_one_device_;
  std::vector<WorkerId> leaders_; ///< One worker of each group.
  std::size_t widest_pool_ = 0;
  double pooled_s_ = 0; ///< The work of the tasks in pools.
  double copied_s_ = 0; ///< The time of all the prefetches to devices.
  Pool for_devices_;
  Pool for_cores_;
};

} // namespace

std::unique_ptr<Scheduler> make_twin(MachineState& machine) {
  return std::make_unique<Twin>(machine);
}

} // namespace nodetwin

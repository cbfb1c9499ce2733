#include "replay/tasks/runtime/drivers.hpp"

#include <algorithm>
#include <utility>

namespace nodetwin {

Drivers::Drivers(Engine& engine, const Memory& memory, double evict_s, std::function<void(NodeId)> resumed)
    : engine_(engine), memory_(memory), evict_s_(evict_s), resumed_(std::move(resumed)), drivers_(memory.node_count()) {
}

double Drivers::most_held_s() const {
  return std::ranges::max(drivers_, {}, &Driver::held_s).held_s;
}

void Drivers::await_eviction(ReplicaId victim) {
  // StarPU cuts pieces up to this size from blocks that it keeps.
  constexpr std::uint64_t most_pooled_bytes = 4U << 20U;
  Driver& driver = drivers_[memory_[victim].node()];
  driver.state = State::WritingBack;
  driver.held_since_s = engine_.now();
  driver.frees_on_device = driver.frees_on_device || memory_.bytes_of(victim) > most_pooled_bytes;
}

void Drivers::room_changed(NodeId node) {
  Driver& driver = drivers_[node];
  if (driver.state != State::WritingBack || memory_.is_writing_back(node))
    return;
  driver.state = State::Freeing;
  const double now_s = engine_.now();
  const double freed_s = driver.frees_on_device ? std::max(now_s, driver.task_ends_s) + evict_s_ : now_s;
  engine_.at(freed_s, [this, node] { resume(node); });
}

void Drivers::resume(NodeId node) {
  Driver& driver = drivers_[node];
  driver.state = State::Free;
  driver.frees_on_device = false;
  driver.held_s += engine_.now() - driver.held_since_s;
  resumed_(node);
}

} // namespace nodetwin

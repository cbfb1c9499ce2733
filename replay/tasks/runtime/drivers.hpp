#pragma once

#include "replay/tasks/runtime/memory.hpp"

namespace nodetwin {

/// The threads that drive the devices, for a runtime whose evictions hold them up as StarPU's do. A thread that is held
/// sees no task end, and starts, takes and allocates nothing.
class Drivers {
public:
  /// With an `evict_s` of 0 no thread is ever held. `resumed` is called when one goes on.
  Drivers(Engine& engine, const Memory& memory, double evict_s, std::function<void(NodeId)> resumed);

  bool wait_for_evictions() const { return evict_s_ > 0; }
  bool is_held(NodeId node) const { return drivers_[node].state != State::Free; }
  /// The longest that one was held in all.
  double most_held_s() const;

  void task_runs_until(NodeId node, double end_s) { drivers_[node].task_ends_s = end_s; }
  /// Holds the thread of the replica's node until that node has written back all that it evicts, and has freed it.
  void await_eviction(ReplicaId victim);
  void room_changed(NodeId node);

private:
  enum class State : std::uint8_t { Free, WritingBack, Freeing };
  struct Driver {
    State state = State::Free;
    bool frees_on_device = false; ///< Through the device's own allocator, which waits for the running task.
    double task_ends_s = 0;
    double held_since_s = 0;
    double held_s = 0;
  };

  void resume(NodeId node);

  Engine& engine_;
  const Memory& memory_;
  double evict_s_;
  std::function<void(NodeId)> resumed_;
  std::vector<Driver> drivers_; ///< By node.
};

} // namespace nodetwin

#pragma once

#include "simplatform/model/paths.hpp"

#include <deque>
#include <functional>
#include <optional>

namespace nodetwin {

/// Numbers a copy while it is under way.
using CopyId = std::uint32_t;

/// The queues of a machine's copy engines. They give copies their turns in the order of entry, unless those are on
/// streams.
class CopyQueues {
public:
  /// `turn` is called with each copy that may start. It must not call back.
  explicit CopyQueues(std::function<void(CopyId)> turn) : turn_(std::move(turn)) {}

  void enter(CopyId copy, const Path& path, std::optional<std::uint32_t> stream);
  /// A copy that had its turn has ended.
  void leave(const Path& path);
  /// The same, on a path that serves streams. The next turn goes to this stream if its next copy has just entered,
  /// else to the nearest stream after it.
  void leave_stream(const Path& path, std::uint32_t stream);

  /// Streams take turns only in a path's one queue: overtaking in two could deadlock.
  static bool serves_streams(const Path& path) { return path.queue && !path.blocks; }

private:
  struct Waiter {
    CopyId copy;
    bool is_exclusive; ///< Otherwise it may hold the queue together with others like it.
    std::optional<std::uint32_t> stream;
  };
  struct Queue {
    std::deque<Waiter> waiting;
    std::size_t holders = 0;
    bool is_held_exclusively = false;
  };

  void join(QueueId id, const Waiter& waiter);
  void admit(Queue& queue);
  void pass_gate(CopyId copy);

  std::function<void(CopyId)> turn_;
  std::deque<Queue> queues_;
  std::vector<std::uint32_t> gates_; ///< By copy: how many queues have yet to admit it.
};

} // namespace nodetwin

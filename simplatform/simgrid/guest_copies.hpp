#pragma once

#include "simplatform/simgrid/links.hpp"
#include "simplatform/simgrid/queues.hpp"

#include <unordered_map>

namespace nodetwin {

/// Times the communications of another SimGrid program. Each is caught as SimGrid creates it, and held until it has
/// had its turn and its stall; then SimGrid moves its bytes. SimGrid's callbacks keep this object to the end.
class GuestCopies {
public:
  GuestCopies(const sg::s4u::Engine& engine, sg::s4u::NetZone* zone, const Platform& platform, MemoryKind memory);

  const Paths& paths() const { return paths_; }
  const DuplexLinks& links() const { return links_; }
  /// Says that `host` is the memory node `node`, or works on it.
  void add_host(sg::s4u::Host* host, NodeId node, bool is_node);

private:
  struct Held {
    sg::Action* action = nullptr; ///< Null once it has ended, or was cancelled.
    NodeId src = 0;
    NodeId dst = 0;
    std::uint64_t bytes = 0;
    double issued_s = 0;
    std::optional<std::uint32_t> whole{}; ///< The staged copy of which this is a hop.
    bool moving = false;
  };

  bool intercept(double size, const sg::s4u::Host* src, const sg::s4u::Host* dst);
  void wake_soon();
  void wake();
  void issue(std::uint32_t id);
  void take_turn(std::uint32_t id);
  void start_moving(std::uint32_t id, std::uint64_t wire_bytes);
  void end(std::uint32_t id);
  void forget(std::uint32_t id);
  void send_hop(std::uint32_t whole, std::uint32_t path);
  std::span<const std::uint32_t> hops_of(std::uint32_t id) const { return paths_.hops(held_[id].src, held_[id].dst); }

  Paths paths_;
  DuplexLinks links_;
  CopyQueues queues_;
  MemoryKind memory_;
  sg::Model* model_ = nullptr;
  std::vector<sg::s4u::Host*> node_hosts_;
  std::unordered_map<const sg::s4u::Host*, NodeId> nodes_;

  std::deque<Held> held_;
  std::vector<std::uint32_t> free_;
  std::unordered_map<const sg::Action*, std::uint32_t> ids_;
  std::vector<std::uint32_t> created_;
  std::vector<std::uint32_t> ended_;
  std::optional<std::uint32_t> sending_for_;
  bool wake_is_set_ = false;
};

} // namespace nodetwin

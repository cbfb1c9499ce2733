#pragma once

#include "replay/tasks/runtime/mover.hpp"

#include <deque>
#include <map>

namespace nodetwin {

/// 0 means none.
using ClaimId = std::uint32_t;

/// Gives tasks their data. A task claims its data on a node; the claim gets memory, then valid inputs; the task runs
/// between begin() and release(), and its writes invalidate every other copy.
///
/// Claims on a node get their memory in order, so that they cannot starve each other. Each gets it all at once, or
/// piece by piece from a driver that waits for evictions.
class Coherence {
public:
  Coherence(const Workload& workload, Memory& memory, const Drivers& drivers, Mover& mover);

  /// `owner` comes back through woken() whenever is_ready() may have changed.
  ClaimId claim(TaskId task, NodeId node, std::uint32_t owner, const Issue& issue = {});
  bool is_ready(ClaimId id);
  void begin(ClaimId id);
  void release(ClaimId id);

  /// `is_final`, if given, picks the inputs that are worth bringing.
  void prefetch(TaskId task, NodeId node, std::int32_t priority, const std::function<bool(DataId)>& is_final = {});
  void write_back_when_idle(DataId data);

  /// Wakes the claims that wait for this data.
  void data_changed(DataId data);
  /// Hands out memory and starts copies, until nothing more can be done at this instant.
  void settle();
  std::vector<std::uint32_t>& woken() { return woken_; }

private:
  struct Use {
    ReplicaId replica;
    Mode mode;
  };
  struct Claim {
    TaskId task = no_task;
    NodeId node = 0;
    std::uint32_t owner = 0;
    Issue issue{};
    std::vector<Use> uses{};
    std::uint64_t scratch_bytes = 0;
    bool pinned = false;
    bool reserved = false;
    bool waiting = false;
    bool must_copy = false; ///< It is an explicit copy that has not started.
    std::size_t uses_reserved = 0;
    std::size_t next_use = 0;
    ClaimId next_waiter = 0;
  };
  static constexpr NodeId not_prefetched = UINT16_MAX;

  DataId partial_of(DataId whole, NodeId node);
  void pin(Claim& claim);
  bool reserve(Claim& claim);
  std::uint64_t unallocated_bytes(const Claim& claim) const;
  bool start_explicit_copy(Claim& claim);
  bool can_use(Claim& claim, const Use& use);
  void serve(NodeId node);
  void fetch(const Claim& claim, ReplicaId replica);
  void invalidate(DataId data, ReplicaId kept);
  void forget_prefetch(TaskId task);

  const Workload& workload_;
  Memory& memory_;
  const Drivers& drivers_;
  Mover& mover_;
  std::vector<Claim> claims_{1};
  std::vector<ClaimId> free_claims_;
  std::vector<std::deque<ClaimId>> unreserved_; ///< By node.
  std::vector<NodeId> prefetched_;              ///< By task.
  std::map<std::pair<DataId, NodeId>, DataId> partials_;
  std::vector<ClaimId> waiters_; ///< By data: the head of a list of claims.
  std::vector<std::uint32_t> woken_;
};

} // namespace nodetwin

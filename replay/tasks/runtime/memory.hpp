#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/schedule.hpp"

namespace nodetwin {

/// 0 means none.
using ReplicaId = std::uint32_t;

enum class Urgency : std::uint8_t { None, Idle, Prefetch, Demand };

/// Each device keeps what it could evict in two lists, by last use. The Eviction rule says which goes where.
enum class Shelf : std::uint8_t { None, First, Last };

/// A piece of data on one memory node.
struct Replica {
  DataId data = 0;
  ReplicaId next = 0; ///< Of the same data.
  NodeId node = 0;
  bool valid = false;
  bool allocated = false;
  bool in_flight = false;
  bool staged = false;      ///< Requested, and waiting for a copy to reach RAM first.
  bool evicting = false;    ///< The only valid copy, on its way back to RAM.
  bool dispensable = false; ///< First in line for eviction.
  Urgency requested = Urgency::None;
  CopyCause cause = CopyCause::Fetch;
  Shelf shelf = Shelf::None;
  std::int32_t priority = 0;
  std::uint32_t ticket = 0; ///< Only a queued request with this ticket still counts.
  std::uint32_t pins = 0;   ///< Tasks and copies that use it.
  std::uint32_t wanted = 0; ///< Queued tasks that have prefetched it.
  ReplicaId older = 0;
  ReplicaId newer = 0;

  bool is_coming() const { return in_flight || requested != Urgency::None; }
};

struct DataState {
  std::uint64_t bytes = 0;
  ReplicaId first = 0;
  DataId whole = no_data; ///< For a partial result of a reduction, the data that it adds to.
  std::uint32_t writers = 0;
  std::uint32_t in_flight = 0;
  std::uint32_t waiter = 0; ///< The head of a list of claims.
  MemoryKind memory = MemoryKind::Pinned;
};

/// Which data is where, how full each node is, and what to evict next. RAM has no limit: nothing lies behind it.
class Memory {
public:
  /// Puts each piece of data at its home. Fills in `schedule.nodes`, and with `record` its memory changes.
  Memory(const Platform& platform, const Paths& paths, const Workload& workload, Schedule& schedule, bool record);

  /// References to data and replicas last until the next add_partial() or get().
  DataState& data(DataId id) { return data_[id]; }
  const DataState& data(DataId id) const { return data_[id]; }
  Replica& operator[](ReplicaId id) { return replicas_[id]; }
  const Replica& operator[](ReplicaId id) const { return replicas_[id]; }
  DataId add_partial(DataId whole);

  ReplicaId find(DataId data, std::size_t node) const {
    ReplicaId id = data_[data].first;
    while (id != 0 && replicas_[id].node != node)
      id = replicas_[id].next;
    return id;
  }
  ReplicaId get(DataId data, NodeId node);
  bool is_valid_elsewhere(ReplicaId id) const;

  std::size_t node_count() const { return nodes_.size(); }
  std::uint64_t capacity(std::size_t node) const { return nodes_[node].capacity; }
  bool has_room(NodeId node, std::uint64_t bytes) const { return bytes <= nodes_[node].capacity - nodes_[node].used; }
  /// Once the write-backs under way have ended.
  bool will_have_room(NodeId node, std::uint64_t bytes) const {
    return bytes <= nodes_[node].capacity - nodes_[node].used + nodes_[node].evicting;
  }

  /// Returns whether the node has never been this full.
  bool allocate(ReplicaId id);
  void change_scratch(NodeId node, std::int64_t bytes) { account(node, no_data, bytes); }
  void set_evicting(ReplicaId id, bool evicting);
  /// To be called after any change to a replica: frees it if it holds nothing, and files it for eviction.
  void refile(ReplicaId id);
  /// What to evict next, or 0. Only a demand evicts what a queued task wants.
  ReplicaId victim(NodeId node, Urgency urgency);
  void drop(ReplicaId id);
  void set_eviction(Eviction eviction);

  /// The time at which changes are recorded.
  double now = 0;

private:
  struct List {
    ReplicaId oldest = 0;
    ReplicaId newest = 0;
  };
  struct Node {
    std::uint64_t capacity = UINT64_MAX;
    std::uint64_t used = 0;
    std::uint64_t evicting = 0;
    bool is_ram = false;
    std::array<List, 2> lists{};

    List& list(Shelf shelf) { return lists.at(shelf == Shelf::First ? 0 : 1); }
  };

  bool account(NodeId node, DataId data, std::int64_t bytes);
  void unlist(Replica& replica);

  Schedule& schedule_;
  bool record_;
  Eviction eviction_ = Eviction::CleanFirst;
  std::vector<Node> nodes_;
  std::vector<DataState> data_;
  std::vector<Replica> replicas_{1};
};

} // namespace nodetwin

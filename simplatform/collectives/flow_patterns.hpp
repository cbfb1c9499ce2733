#pragma once

#include "simplatform/collectives/collective_model.hpp"

namespace nodetwin {

/// Lays a collective's bytes over the paths between a group of GPUs.
class FlowPatterns {
public:
  using Flows = std::vector<CollectiveFlow>;

  FlowPatterns(const Paths& paths, const std::vector<std::uint32_t>& gpus, bool may_fold);

  std::size_t machines() const { return machine_count_; }
  std::size_t ranks_each() const { return machines_.front().size(); }
  /// Of the path between the first two GPUs of a machine; 0 if there are no two, or they copy through RAM.
  double peer_Bps() const;
  /// Whether one neighbour gives a GPU all the bandwidth that it has, as behind a switch.
  bool is_switched() const;

  /// Each GPU sends `bytes` on round its machine, over as many rings as the links allow.
  void add_local_rings(double bytes, Flows& flows) const;
  /// Each GPU sends `bytes` to its next neighbour on its machine.
  void add_neighbours(double bytes, Flows& flows) const;
  void add_local_pairs(double bytes, Flows& flows) const;
  /// Each of the first `rails` GPUs of a machine sends `bytes` to its like on the machine `distance` further on.
  void add_network(double bytes, std::size_t rails, std::size_t distance, Flows& flows) const;

  /// The time of the link with the most to do.
  double seconds(const Flows& flows) const;

private:
  using Machine = std::vector<NodeId>;

  void add(NodeId src, NodeId dst, double bytes, Flows& flows) const;
  double direct_Bps(NodeId src, NodeId dst) const;
  Flows ring_of(const Machine& gpus, double bytes) const;
  Flows spread_over(const Machine& gpus, double bytes) const;

  const Paths& paths_;
  std::vector<Machine> machines_; ///< Only the first, if the group is folded.
  std::size_t machine_count_ = 0;
};

} // namespace nodetwin

#include "simplatform/collectives/algorithms.hpp"

#include <algorithm>
#include <cmath>

/// The latencies, and the caps of the low-latency protocols, are those of NCCL 2.30's tuning model.

namespace nodetwin {

namespace {

constexpr double microsecond = 1e-6;

struct HopLatencies {
  double base;
  double nvlink;
  double pcie;
  double network;
};

struct Protocol {
  std::string_view ring_name;
  std::string_view tree_name;
  HopLatencies ring_us;
  HopLatencies tree_us;
  double payload; ///< The part of the bytes that is data, not flags.
  double tree_payload;
};

constexpr Protocol low_latency{"ring LL", "tree LL", {6.6, 0.6, 1, 2.7}, {6.8, 0.6, 1, 5}, 0.5, 0.24};
constexpr Protocol low_latency_128{"ring LL128", "tree LL128", {14, 1.9, 2.5, 4}, {14, 1.25, 1.9, 8.5}, 0.92, 0.8};
constexpr Protocol simple{"ring", "tree", {8.4, 3.4, 5.7, 14}, {8.4, 4, 4, 14}, 1, 0.92};

/// A GPU's kernels move bytes more slowly than its copy engines, and a reduction in the switch more slowly still.
constexpr double kernel_efficiency = 0.9;
constexpr double in_switch_efficiency = 0.78;
/// A pair of GPUs on two machines uses too few channels to fill an adapter.
constexpr double pair_efficiency = 0.5;
/// No PCIe link is as fast as this.
constexpr double slowest_nvlink_Bps = 64e9;

class Planner {
public:
  Planner(const Collective& collective, const FlowPatterns& patterns, int generation)
      : kind_(collective.kind), patterns_(patterns), generation_(generation),
        bytes_(static_cast<double>(collective.bytes)), ranks_(static_cast<double>(collective.gpus.size())),
        machines_(static_cast<double>(patterns.machines())), each_(static_cast<double>(patterns.ranks_each())),
        has_nvlink_(patterns.ranks_each() == 1 || patterns.peer_Bps() > slowest_nvlink_Bps ||
                    (patterns.peer_Bps() > 0 && each_ > 2 && !patterns.is_switched())) {}

  std::vector<CollectivePlan> plans() const {
    if (kind_ == CollectiveKind::AllToAll)
      return {all_to_all()};
    if (kind_ == CollectiveKind::SendReceive)
      return {send_receive()};
    std::vector<CollectivePlan> plans;
    for (const Protocol* protocol : {&simple, &low_latency, &low_latency_128}) {
      if (protocol == &low_latency_128 && !has_nvlink_)
        continue;
      plans.push_back(ring(*protocol));
      if (kind_ == CollectiveKind::AllReduce && machines_ > 1)
        plans.push_back(tree(*protocol));
    }
    // With four GPUs or fewer NCCL's estimate prefers the ring.
    if (kind_ == CollectiveKind::AllReduce && generation_ >= 9 && has_nvlink_ && each_ > 4 && patterns_.is_switched())
      plans.push_back(in_switch());
    return plans;
  }

private:
  double local_hop(const HopLatencies& latencies) const { return has_nvlink_ ? latencies.nvlink : latencies.pcie; }
  double tree_depth() const { return std::floor(std::log2(machines_)); }
  /// Two machines exchange the data once; in a larger tree it goes up and comes down.
  double tree_network_bytes() const { return machines_ == 2 ? bytes_ : 2 * bytes_; }

  /// Each GPU sends `local_bytes` on its machine, and each machine `network_bytes` in all.
  CollectivePlan around(std::string_view name, double latency_us, double local_bytes, double network_bytes,
                        double payload) const {
    CollectivePlan plan{name, latency_us * microsecond};
    patterns_.add_local_rings(local_bytes, plan.flows);
    const double local_s = patterns_.seconds(plan.flows) / kernel_efficiency;
    patterns_.add_network(network_bytes / each_, patterns_.ranks_each(), 1, plan.flows);
    plan.wire_s = std::max(local_s, patterns_.seconds(plan.flows)) / payload;
    return plan;
  }

  double low_latency_cap_Bps() const {
    if (machines_ > 1)
      return machines_ == 2 ? 39e9 : 20.4e9;
    constexpr std::array<double, 4> volta_to_blackwell{39e9, 87.7e9, 141e9, 282e9};
    return volta_to_blackwell.at(std::clamp(generation_, 7, 10) - 7);
  }

  CollectivePlan ring(const Protocol& protocol) const {
    const bool is_rooted = kind_ == CollectiveKind::Broadcast || kind_ == CollectiveKind::Reduce;
    const double rounds = kind_ == CollectiveKind::AllReduce ? 2 : 1;
    const double network_steps = rounds * (machines_ - 1);
    const double local_steps = is_rooted ? 1 : rounds * (ranks_ - 1) - network_steps;
    const double network_hop = each_ == 1 ? protocol.tree_us.network : protocol.ring_us.network;
    const double latency_us =
        protocol.ring_us.base + local_steps * local_hop(protocol.ring_us) + network_steps * network_hop;
    const double bus_bytes = bytes_ * bus_factor(kind_, static_cast<std::size_t>(ranks_));
    CollectivePlan plan = around(protocol.ring_name, latency_us, bus_bytes, bus_bytes, protocol.payload);
    if (&protocol == &low_latency)
      plan.wire_s = std::max(plan.wire_s, bus_bytes / low_latency_cap_Bps());
    return plan;
  }

  CollectivePlan tree(const Protocol& protocol) const {
    const double latency_us = protocol.tree_us.base +
                              2 * ((each_ - 1) * local_hop(protocol.tree_us) + tree_depth() * protocol.tree_us.network);
    // A tree's pipeline is half full at 1 MiB, and full from 128 MiB.
    const double filled = std::clamp(0.5 + std::log2(std::max(bytes_, 1.0) / 0x1p20) / 14, 0.5, 1.0);
    return around(protocol.tree_name, latency_us, 2 * bytes_, tree_network_bytes(), protocol.tree_payload * filled);
  }

  CollectivePlan in_switch() const {
    const double latency_us = 25 + 2 * tree_depth() * 20.9;
    const double sent_bytes = bytes_ * (1 + 1 / each_);
    CollectivePlan plan =
        around(machines_ > 1 ? "in-switch tree" : "in-switch", latency_us, sent_bytes, tree_network_bytes(), 1);
    FlowPatterns::Flows local;
    patterns_.add_local_rings(sent_bytes, local);
    plan.wire_s = std::max(plan.wire_s, patterns_.seconds(local) / in_switch_efficiency);
    return plan;
  }

  /// What a GPU sends to all other machines goes as one flow, half-way round the cluster.
  CollectivePlan all_to_all() const {
    constexpr double per_peer_us = 3;
    CollectivePlan plan{"pairwise", (simple.ring_us.base + per_peer_us * std::min(ranks_ - 1, 16.0) +
                                     (machines_ > 1 ? simple.ring_us.network : 0)) *
                                        microsecond};
    patterns_.add_local_pairs(bytes_ / ranks_, plan.flows);
    patterns_.add_network(bytes_ * (ranks_ - each_) / ranks_, patterns_.ranks_each(), patterns_.machines() / 2,
                          plan.flows);
    plan.wire_s = patterns_.seconds(plan.flows) / kernel_efficiency;
    return plan;
  }

  CollectivePlan send_receive() const {
    CollectivePlan plan{"pairwise",
                        (simple.ring_us.base + (machines_ > 1 ? simple.ring_us.network : local_hop(simple.ring_us))) *
                            microsecond};
    patterns_.add_network(bytes_, 1, 1, plan.flows);
    const double network_s = patterns_.seconds(plan.flows) / pair_efficiency;
    patterns_.add_neighbours(bytes_, plan.flows);
    plan.wire_s = std::max(network_s, patterns_.seconds(plan.flows) / kernel_efficiency);
    return plan;
  }

  CollectiveKind kind_;
  const FlowPatterns& patterns_;
  int generation_;
  double bytes_;
  double ranks_;
  double machines_;
  double each_; ///< The ranks on a machine.
  bool has_nvlink_;
};

} // namespace

std::vector<CollectivePlan> candidate_plans(const Collective& collective, const FlowPatterns& patterns,
                                            int generation) {
  return Planner(collective, patterns, generation).plans();
}

} // namespace nodetwin

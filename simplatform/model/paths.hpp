#pragma once

#include "simplatform/model/platform.hpp"

#include <span>

namespace nodetwin {

/// An index into Paths::nodes().
using NodeId = std::uint16_t;

/// A route between two memory nodes, with its figures worked out.
struct Path {
  NodeId src = 0;
  NodeId dst = 0;
  double bandwidth_Bps = 0;           ///< Of its narrowest link.
  double latency_s = 0;               ///< Of all its links.
  std::vector<std::uint32_t> links{}; ///< Indices into Platform::links.
  CopyModel copies{};

  /// The time of a copy that meets no other.
  double seconds(std::uint64_t bytes, MemoryKind memory = MemoryKind::Pinned) const;
};

/// The routes of a valid platform, by index. Holds no reference to the platform.
class Paths {
public:
  explicit Paths(const Platform& platform);

  /// As Platform::memory_nodes(): node 0 is "RAM".
  const std::vector<std::string>& nodes() const { return nodes_; }
  /// Throws an InputError that lists the nodes. A core stands for its RAM node.
  NodeId node(std::string_view name) const;
  HostKind kind(NodeId node) const { return kinds_[node]; }

  /// Every route that is not staged.
  const std::vector<Path>& all() const { return paths_; }
  /// The indices into all() that a copy follows in turn: one, two if it is staged through RAM, or none if
  /// nothing joins the two nodes.
  std::span<const std::uint32_t> hops(NodeId src, NodeId dst) const { return hops_[src * nodes_.size() + dst]; }

  /// The predicted time of a copy that meets no other. Throws an InputError if nothing joins the two nodes.
  double seconds(NodeId src, NodeId dst, std::uint64_t bytes, MemoryKind memory = MemoryKind::Pinned) const;
  /// Throws that InputError.
  void require_route(NodeId src, NodeId dst) const;
  /// Summed over the hops.
  double latency_s(NodeId src, NodeId dst) const;
  /// Of a large copy through all the hops; 0 if nothing joins the two nodes.
  double bandwidth_Bps(NodeId src, NodeId dst) const;

private:
  void stage(NodeId src, NodeId dst, const std::vector<NodeId>& candidates);

  std::vector<std::string> nodes_;
  std::vector<HostKind> kinds_;
  std::map<std::string, NodeId, std::less<>> ids_;
  std::vector<Path> paths_;
  std::vector<std::vector<std::uint32_t>> hops_;
};

} // namespace nodetwin

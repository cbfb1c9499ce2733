#pragma once

#include "simplatform/model/platform.hpp"

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

namespace nodetwin {

/// An index into Paths::nodes().
using NodeId = std::uint16_t;
/// An index into Paths::all().
using PathId = std::uint32_t;
/// An index into Platform::links.
using LinkId = std::uint32_t;
/// Numbers the queues that the links name.
using QueueId = std::uint32_t;

/// What decides how a link is shared.
struct LinkFigures {
  double bandwidth_Bps = 0;
  bool fatpipe = false;
  std::optional<LinkId> opposite{};
  double duplex = 1;
};

/// A route between two memory nodes, with its figures worked out.
struct Path {
  NodeId src = 0;
  NodeId dst = 0;
  double bandwidth_Bps = 0; ///< Of its narrowest link.
  double latency_s = 0;     ///< Of all its links.
  std::vector<LinkId> links{};
  std::shared_ptr<const CopyModel> copies{}; ///< Never null.
  std::optional<QueueId> queue{};            ///< The queues that `copies` names.
  std::optional<QueueId> blocks{};

  /// The time of a copy that meets no other.
  double seconds(std::uint64_t bytes, MemoryKind memory = MemoryKind::Pinned) const;
};

/// The routes of a valid platform, by index. Holds no reference to the platform.
class Paths {
public:
  explicit Paths(const Platform& platform);

  /// As Platform::memory_nodes(): node 0 is "RAM".
  const std::vector<std::string>& nodes() const { return nodes_; }
std::string name(NodeId node) const { return nodes_[node]; }
  /// Throws an InputError that lists the nodes. A core stands for its RAM node.
  NodeId node(std::string_view name) const;
  HostKind kind(NodeId node) const { return kinds_[node]; }

  /// The RAM node that a device is beside; a RAM node itself.
  NodeId nearest_ram(NodeId node) const { return nearest_ram_[node]; }

  /// Every route that is not staged.
  const std::vector<Path>& all() const { return paths_; }
  const Path& path(PathId id) const { return paths_[id]; }
  LinkFigures link(LinkId id) const { return links_[id]; }
  /// The paths that a copy follows in turn: one, more if it is staged through RAM, or none if nothing joins the two
  /// nodes.
  std::span<const PathId> hops(NodeId src, NodeId dst) const { return hops_[src * nodes_.size() + dst]; }
  /// The predicted time of a copy that meets no other. Throws an InputError if nothing joins the two nodes.
  double seconds(NodeId src, NodeId dst, std::uint64_t bytes, MemoryKind memory = MemoryKind::Pinned) const;
  /// Throws that InputError.
  void require_route(NodeId src, NodeId dst) const;
  /// Summed over the hops.
  double latency_s(NodeId src, NodeId dst) const;
  /// Of a large copy through all the hops; 0 if nothing joins the two nodes.
  double bandwidth_Bps(NodeId src, NodeId dst) const;

private:
  void number_nodes(const Platform& platform);
  /// Returns the RAM node that each staged route names.
  std::map<std::pair<NodeId, NodeId>, NodeId> resolve_routes(const Platform& platform);
  bool stage_through(NodeId via, NodeId src, NodeId dst);
  void stage_through_any_ram(NodeId src, NodeId dst);

  std::vector<std::string> nodes_;
  std::vector<HostKind> kinds_;
  std::vector<NodeId> nearest_ram_;
  std::unordered_map<std::string, NodeId> ids_;
  std::vector<LinkFigures> links_;
  std::vector<Path> paths_;
  std::vector<std::vector<PathId>> hops_;
};

} // namespace nodetwin

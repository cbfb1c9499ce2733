#include "simplatform/model/paths.hpp"

#include "simplatform/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace nodetwin {

namespace {

Path resolve_route(const Platform& platform, const Route& route,
                   const std::unordered_map<std::string_view, std::uint32_t>& link_ids) {
  Path path{.bandwidth_Bps = std::numeric_limits<double>::infinity()};
  std::unordered_map<std::uint32_t, double> uses;
  for (const std::string& name : route.links) {
    const std::uint32_t id = link_ids.at(name);
    const Link& link = platform.links[id];
    path.links.push_back(id);
    path.latency_s += link.latency_s;
    path.bandwidth_Bps = std::min(path.bandwidth_Bps, link.bandwidth_Bps / (link.fatpipe ? 1 : ++uses[id]));
    if (path.copies.empty())
      path.copies = link.copies;
  }
  return path;
}

} // namespace

double Path::seconds(std::uint64_t bytes, MemoryKind memory) const {
  const SizeCurve& curve = copies.curve(copies.curve(memory).empty() ? MemoryKind::Pinned : memory);
  const auto scaled = [&](std::uint64_t size, double factor) {
    return factor * (latency_s + static_cast<double>(size) / bandwidth_Bps);
  };
  if (curve.empty())
    return scaled(bytes, 1);
  const auto above = std::ranges::upper_bound(curve, bytes, {}, &CurvePoint::bytes);
  if (above == curve.begin())
    return scaled(bytes, above->factor);
  const CurvePoint& below = *(above - 1);
  if (above == curve.end())
    return scaled(bytes, below.factor);
  const double part = static_cast<double>(bytes - below.bytes) / static_cast<double>(above->bytes - below.bytes);
  return (1 - part) * scaled(below.bytes, below.factor) + part * scaled(above->bytes, above->factor);
}

Paths::Paths(const Platform& platform) : nodes_(platform.memory_nodes()), hops_(nodes_.size() * nodes_.size()) {
  for (const std::string& name : nodes_) {
    ids_.emplace(name, static_cast<NodeId>(kinds_.size()));
    kinds_.push_back(host_kind(name));
  }
  std::vector<NodeId> nearest(nodes_.size(), 0);
  for (const Host& host : platform.hosts) {
    const NodeId near = host.near.empty() ? NodeId{0} : node(host.near);
    if (host.kind() == HostKind::Cpu)
      ids_.emplace(host.name, near);
    else if (is_device(host.kind()))
      nearest[node(host.name)] = near;
  }

  std::unordered_map<std::string_view, std::uint32_t> link_ids;
  for (const Link& link : platform.links)
    link_ids.emplace(link.name, static_cast<std::uint32_t>(link_ids.size()));
  std::map<std::pair<NodeId, NodeId>, NodeId> named_stages;
  for (const Route& route : platform.routes) {
    if (!is_memory_node(host_kind(route.src)) || !is_memory_node(host_kind(route.dst)))
      continue;
    Path path = resolve_route(platform, route, link_ids);
    path.src = node(route.src);
    path.dst = node(route.dst);
    if (!path.copies.via.empty()) {
      named_stages[{path.src, path.dst}] = node(path.copies.via);
      continue;
    }
    hops_[path.src * nodes_.size() + path.dst] = {static_cast<std::uint32_t>(paths_.size())};
    paths_.push_back(std::move(path));
  }

  for (std::size_t pair = 0; pair < hops_.size(); ++pair) {
    const auto src = static_cast<NodeId>(pair / nodes_.size());
    const auto dst = static_cast<NodeId>(pair % nodes_.size());
    if (src == dst || !hops_[pair].empty())
      continue;
    const auto named = named_stages.find({src, dst});
    stage(src, dst, {named != named_stages.end() ? named->second : nearest[src], nearest[src], nearest[dst], 0});
  }
}

void Paths::stage(NodeId src, NodeId dst, const std::vector<NodeId>& candidates) {
  for (const NodeId via : candidates)
    if (via != src && via != dst && hops(src, via).size() == 1 && hops(via, dst).size() == 1) {
      hops_[src * nodes_.size() + dst] = {hops(src, via).front(), hops(via, dst).front()};
      return;
    }
}

NodeId Paths::node(std::string_view name) const {
  const auto found = ids_.find(canonical_host_name(name));
  if (found == ids_.end())
    throw InputError(
        fmt::format("this platform has no memory node {}; it has {}", quote(name), fmt::join(nodes_, ", ")));
  return found->second;
}

void Paths::require_route(NodeId src, NodeId dst) const {
  if (src == dst && hops(src, dst).empty())
    throw InputError(fmt::format(
        "the source and the target are both {}, and this platform has no figure for copies within it", nodes_[src]));
  if (hops(src, dst).empty())
    throw InputError(fmt::format("no route leads from {} to {}; add one to the platform's XML, or calibrate again",
                                 nodes_[src], nodes_[dst]));
}

double Paths::seconds(NodeId src, NodeId dst, std::uint64_t bytes, MemoryKind memory) const {
  require_route(src, dst);
  double total = 0;
  for (const std::uint32_t hop : hops(src, dst))
    total += paths_[hop].seconds(bytes, memory);
  return total;
}

double Paths::latency_s(NodeId src, NodeId dst) const {
  double total = 0;
  for (const std::uint32_t hop : hops(src, dst))
    total += paths_[hop].latency_s;
  return total;
}

double Paths::bandwidth_Bps(NodeId src, NodeId dst) const {
  const std::span<const std::uint32_t> route = hops(src, dst);
  if (route.size() < 2)
    return route.empty() ? 0 : paths_[route.front()].bandwidth_Bps;
  return 1 / (1 / paths_[route.front()].bandwidth_Bps + 1 / paths_[route.back()].bandwidth_Bps);
}

} // namespace nodetwin

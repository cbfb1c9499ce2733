#include "simplatform/model/matrices.hpp"

#include "simplatform/model/paths.hpp"

#include <algorithm>

namespace nodetwin {

Matrix Matrix::over(const std::vector<std::string>& wanted) const {
  std::vector<std::size_t> places;
  places.reserve(nodes.size());
  for (const std::string& node : nodes)
    places.push_back(static_cast<std::size_t>(std::ranges::find(wanted, node) - wanted.begin()));
  Matrix matrix = blank(wanted, origin);
  for (std::size_t src = 0; src < places.size(); ++src)
    for (std::size_t dst = 0; dst < places.size(); ++dst)
      if (places[src] < wanted.size() && places[dst] < wanted.size())
        matrix.at(places[src], places[dst]) = at(src, dst);
  return matrix;
}

void Matrix::overlay(const Matrix& other) {
  const Matrix aligned = other.over(nodes);
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    if (aligned.cells[cell])
      cells[cell] = aligned.cells[cell];
}

Matrices matrices_of(const Platform& platform, Origin origin) {
  const Paths paths(platform);
  Matrices matrices{Matrix::blank(paths.nodes(), origin), Matrix::blank(paths.nodes(), origin)};
  for (NodeId src = 0; src < paths.nodes().size(); ++src)
    for (NodeId dst = 0; dst < paths.nodes().size(); ++dst)
      if (!paths.hops(src, dst).empty()) {
        matrices.bandwidth_Bps.at(src, dst) = paths.bandwidth_Bps(src, dst);
        matrices.latency_s.at(src, dst) = paths.latency_s(src, dst);
      }
  return matrices;
}

std::vector<Affinity> affinity_of(const Platform& platform) {
  const auto ram_of = [](const Host& host) {
    return host.kind() == HostKind::Ram ? host.name : host.near.empty() ? "RAM" : host.near;
  };
  const auto nearest_first = [&](HostKind kind, const Host& device) {
    std::vector<const Host*> hosts = platform.hosts_of(kind);
    std::stable_partition(hosts.begin(), hosts.end(),
                          [&](const Host* host) { return ram_of(*host) == ram_of(device); });
    std::vector<std::string> names(hosts.size());
    std::ranges::transform(hosts, names.begin(), &Host::name);
    return names;
  };
  std::vector<Affinity> rows;
  for (const HostKind kind : {HostKind::Cuda, HostKind::OpenCL})
    for (const Host* device : platform.hosts_of(kind))
      rows.push_back({device->name, nearest_first(HostKind::Ram, *device), nearest_first(HostKind::Cpu, *device)});
  return rows;
}

} // namespace nodetwin

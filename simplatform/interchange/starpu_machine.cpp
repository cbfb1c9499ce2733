#include "simplatform/interchange/starpu_machine.hpp"

#include "simplatform/formats/platform_xml.hpp"
#include "simplatform/interchange/assembly.hpp"
#include "simplatform/interchange/starpu_bus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace nodetwin {

namespace {

using HostPair = std::pair<std::string, std::string>;

/// For each route, the first link that no other route uses.
std::map<HostPair, Link*> own_links(Platform& platform) {
  std::map<std::string_view, std::pair<Link*, std::size_t>> uses;
  for (Link& link : platform.links)
    uses[link.name] = {&link, 0};
  for (const Route& route : platform.routes)
    for (const std::string& name : route.links)
      ++uses.at(name).second;
  std::map<HostPair, Link*> own;
  for (const Route& route : platform.routes)
    for (const std::string& name : route.links)
      if (const auto [link, count] = uses.at(name); count == 1)
        own.try_emplace({route.src, route.dst}, link);
  return own;
}

/// StarPU's XML has whole microseconds. A latency that is no such rounding of the matrix's was edited, and stays.
void refine_latencies(Platform& platform, const Matrix& latency) {
  const std::map<HostPair, Link*> own = own_links(platform);
  const auto refine = [&](Link& link, double fine_s) {
    const bool rounds_to_it = std::abs(std::round(fine_s * 1e6) - link.latency_s * 1e6) < 1e-6;
    link.latency_s = rounds_to_it ? fine_s : link.latency_s;
  };
  for (std::size_t src = 0; src < latency.nodes.size(); ++src)
    for (std::size_t dst = 0; dst < latency.nodes.size(); ++dst)
      if (const auto found = own.find({latency.nodes[src], latency.nodes[dst]}); src != dst && found != own.end())
        refine(*found->second, latency.at(src, dst).value());
}

/// StarPU fills in a pair without a direct path from the best copy to a NUMA node and the best copy from one.
bool is_staged_figure(const Matrix& bandwidth, std::size_t numa, std::size_t src, std::size_t dst) {
  double down = 0;
  double up = 0;
  for (std::size_t ram = 0; ram < numa; ++ram) {
    down = std::max(down, bandwidth.at(src, ram).value());
    up = std::max(up, bandwidth.at(ram, dst).value());
  }
  return std::abs(bandwidth.at(src, dst).value() * (1 / down + 1 / up) - 1) < 1e-4;
}

void add_matrix_route(Platform& platform, const Matrices& matrices, std::size_t src, std::size_t dst,
                      std::vector<std::string> shared) {
  const std::vector<std::string>& nodes = matrices.bandwidth_Bps.nodes;
  add_copy_route(platform, nodes[src], nodes[dst],
                 {.bandwidth_Bps = matrices.bandwidth_Bps.at(src, dst).value(),
                  .latency_s = matrices.latency_s.at(src, dst).value(),
                  .origin = Origin::Imported},
                 std::move(shared));
}

Platform platform_from_matrices(const StarpuLayout& layout, const Matrices& matrices, Warnings& warnings) {
  Platform platform = bare_platform();
  const std::vector<std::string>& nodes = matrices.bandwidth_Bps.nodes;
  for (std::size_t node = 1; node < nodes.size(); ++node)
    platform.hosts.push_back({.name = nodes[node]});
  add_core_hosts(platform, layout.cores > 0 ? layout.cores : estimated_cores(layout.cuda + layout.opencl, warnings));
  double best_Bps = 0;
  for (std::size_t src = 0; src < nodes.size(); ++src)
    for (std::size_t dst = 0; dst < nodes.size(); ++dst) {
      const bool crosses_host = (src < layout.numa) != (dst < layout.numa);
      if (crosses_host) {
        best_Bps = std::max(best_Bps, matrices.bandwidth_Bps.at(src, dst).value());
        add_matrix_route(platform, matrices, src, dst, {"Share"});
      } else if (src != dst &&
                 (src < layout.numa || !is_staged_figure(matrices.bandwidth_Bps, layout.numa, src, dst))) {
        add_matrix_route(platform, matrices, src, dst, {});
      }
    }
  if (best_Bps > 0) {
    platform.links.push_back({.name = "Share", .bandwidth_Bps = best_Bps, .origin = Origin::Estimated});
    warnings.emplace_back("estimated: the link Share, as fast as the best lone copy, since matrices say nothing of "
                          "contention");
  }
  return platform;
}

/// StarPU's XML has one RAM host, with each device's best figures. The further NUMA nodes get their own rows of the
/// matrices, and cross the same shared links.
void add_numa_nodes(Platform& platform, const StarpuLayout& layout, const Matrices& matrices) {
  const std::vector<std::string>& nodes = matrices.bandwidth_Bps.nodes;
  std::map<HostPair, std::vector<std::string>> shared;
  for (const Route& route : platform.routes)
    std::ranges::copy_if(route.links, std::back_inserter(shared[{route.src, route.dst}]),
                         [&](const std::string& link) { return link != route.src + "-" + route.dst; });
  for (std::size_t ram = 1; ram < layout.numa; ++ram) {
    if (platform.find_host(nodes[ram]) != nullptr)
      continue;
    platform.hosts.push_back({.name = nodes[ram]});
    for (std::size_t other = 0; other < nodes.size(); ++other)
      if (other != ram && platform.find_host(nodes[other]) != nullptr) {
        const std::string device = other < layout.numa ? "" : nodes[other];
        add_matrix_route(platform, matrices, ram, other, shared[{"RAM", device}]);
        add_matrix_route(platform, matrices, other, ram, shared[{device, "RAM"}]);
      }
  }
}

/// StarPU runs one at a time: copies with the same ends; and a copy between two GPUs with any copy into either.
void add_starpu_queues(Platform& platform, Warnings& warnings) {
  const std::map<HostPair, Link*> own = own_links(platform);
  std::size_t without = 0;
  for (const Route& route : platform.routes) {
    const HostKind from = host_kind(route.src);
    const HostKind to = host_kind(route.dst);
    if (!is_memory_node(from) || !is_memory_node(to) || route.src == route.dst)
      continue;
    const auto found = own.find({route.src, route.dst});
    if (found == own.end()) {
      ++without;
      continue;
    }
    CopyModel& copies = found->second->copies;
    copies.queue = is_device(to) ? route.dst + ".in" : route.src + "-" + route.dst;
    if (is_device(from) && is_device(to))
      copies.blocks = route.src + ".in";
  }
  if (without > 0)
    warnings.push_back(fmt::format("{} routes have no link of their own to hold a copy queue: their copies share the "
                                   "links instead of running one at a time",
                                   without));
}

void mark_opencl_twins(Platform& platform) {
  std::vector<const Host*> unclaimed = platform.hosts_of(HostKind::Cuda);
  for (const Host* found : platform.hosts_of(HostKind::OpenCL)) {
    const auto twin = std::ranges::find_if(unclaimed, [&](const Host* cuda) {
      if (!cuda->model.empty() && !found->model.empty())
        return cuda->model == found->model;
      const auto bytes = static_cast<double>(cuda->memory_bytes);
      return std::abs(bytes - static_cast<double>(found->memory_bytes)) <= 0.02 * bytes;
    });
    if (twin != unclaimed.end()) {
      platform.find_host(found->name)->same_as = (*twin)->name;
      unclaimed.erase(twin);
    }
  }
}

/// StarPU does not record which cores belong to which NUMA node.
void place_hosts(Platform& platform, const std::vector<Affinity>& ranked, Warnings& warnings) {
  const std::vector<const Host*> rams = platform.hosts_of(HostKind::Ram);
  if (rams.size() < 2)
    return;
  const std::vector<const Host*> cores = platform.hosts_of(HostKind::Cpu);
  for (std::size_t core = 0; core < cores.size(); ++core)
    platform.find_host(cores[core]->name)->near = rams[core * rams.size() / cores.size()]->name;
  warnings.emplace_back("estimated: the cores are spread evenly over the NUMA nodes, in order");
  for (const Affinity& row : ranked)
    if (Host* device = platform.find_host(row.device);
        device != nullptr && !row.ram_nodes.empty() && platform.find_host(row.ram_nodes.front()) != nullptr)
      device->near = row.ram_nodes.front();
}

StarpuLayout layout_of(const StarpuBusFiles& files, const Platform& platform, Warnings& warnings) {
  if (files.config)
    return read_starpu_config(*files.config);
  if (!files.xml)
    return infer_starpu_layout(*files.bandwidth, warnings);
  StarpuLayout layout{.cores = platform.hosts_of(HostKind::Cpu).size(),
                      .numa = platform.hosts_of(HostKind::Ram).size(),
                      .cuda = platform.hosts_of(HostKind::Cuda).size(),
                      .opencl = platform.hosts_of(HostKind::OpenCL).size()};
  if (Warnings ignored; files.bandwidth)
    if (const StarpuLayout named = infer_starpu_layout(*files.bandwidth, ignored); ignored.empty())
      return {layout.cores, named.numa, named.cuda, named.opencl, named.others};
  return layout;
}

} // namespace

Calibration read_starpu_machine(const StarpuBusFiles& files, Warnings& warnings) {
  Platform platform = files.xml ? read_platform_xml(*files.xml, warnings) : Platform{};
  const StarpuLayout layout = layout_of(files, platform, warnings);
  if (layout.others > 0)
    warnings.push_back(fmt::format("{} nodes that are neither NUMA, CUDA nor OpenCL are left out", layout.others));
  Matrices matrices;
  if (files.bandwidth)
    matrices.bandwidth_Bps = read_starpu_matrix(*files.bandwidth, Quantity::Bandwidth, layout);
  if (files.latency)
    matrices.latency_s = read_starpu_matrix(*files.latency, Quantity::Latency, layout);
  const std::vector<Affinity> ranked =
      files.affinity ? read_starpu_affinity(*files.affinity, layout) : std::vector<Affinity>{};

  if (!files.xml)
    platform = platform_from_matrices(layout, matrices, warnings);
  // An XML that nodetwin exported already says all this.
  if (std::ranges::all_of(platform.links, &CopyModel::empty, &Link::copies)) {
    if (files.xml && files.latency)
      refine_latencies(platform, matrices.latency_s);
    if (files.bandwidth && files.latency)
      add_numa_nodes(platform, layout, matrices);
    require_valid(platform);
    add_starpu_queues(platform, warnings);
    mark_opencl_twins(platform);
    place_hosts(platform, ranked, warnings);
  }

  Calibration calibration = derived_calibration(std::move(platform), Origin::Imported);
  calibration.matrices.bandwidth_Bps.overlay(matrices.bandwidth_Bps);
  calibration.matrices.latency_s.overlay(matrices.latency_s);
  for (Affinity& row : calibration.affinity)
    if (const auto given = std::ranges::find(ranked, row.device, &Affinity::device); given != ranked.end()) {
      if (given->cores.size() == row.cores.size())
        row.cores = given->cores;
      if (given->ram_nodes.size() == row.ram_nodes.size())
        row.ram_nodes = given->ram_nodes;
    }
  return calibration;
}

} // namespace nodetwin

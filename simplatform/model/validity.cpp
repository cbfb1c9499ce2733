#include "simplatform/base/limits.hpp"
#include "simplatform/base/names.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/model/platform.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace nodetwin {

namespace {

/// False for NaN too.
bool is_within(double value, double low, double high) {
  return value >= low && value <= high;
}

template <class Element>
NameIndex unique_names(const std::vector<Element>& elements, std::string_view what) {
  NameIndex names;
  for (const Element& element : elements) {
    if (element.name.empty())
      throw InputError(element.where, fmt::format("a {} has an empty id", what));
    if (const std::size_t known = names.size(); names.intern(element.name) < known)
      throw InputError(element.where,
                       fmt::format("{} {} is defined twice; remove or rename one", what, quote(element.name)));
  }
  return names;
}

void require_valid_hosts(const Platform& platform, const NameIndex& hosts) {
  std::size_t workers = 0;
  std::size_t nodes = 0;
  for (const Host& host : platform.hosts) {
    const auto fail = [&](const std::string& cause) {
      throw InputError(host.where, fmt::format("host {}: {}", quote(host.name), cause));
    };
    const HostKind kind = host.kind();
    if ((kind == HostKind::Cpu || is_device(kind)) && ++workers > limits::workers)
      fail(fmt::format("past the limit of {} workers", limits::workers));
    if (is_memory_node(kind) && ++nodes > limits::memory_nodes)
      fail(fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
    if (host.id.machine)
      fail("a platform lists the hosts of one machine; make a cluster of it with 'nodetwin compose --nodes'");
    if (host.name != canonical_host_name(host.name))
      fail("write its name as " + canonical_host_name(host.name));
    if (!is_within(host.speed_flops, 1e-6, 1e30))
      fail("its speed must be between 1e-6 and 1e30 flop/s");
    if (!host.near.empty() && (!hosts.find(host.near) || host_kind(host.near) != HostKind::Ram))
      fail(fmt::format("it is near {}, which is not a RAM host of this platform", quote(host.near)));
    if (!host.same_as.empty() &&
        (!hosts.find(host.same_as) || host_kind(host.same_as) != HostKind::Cuda || kind != HostKind::OpenCL))
      fail(fmt::format("it is the same as {}, but only an OpenCL host can repeat an existing CUDA host",
                       quote(host.same_as)));
  }
  if (!hosts.find("RAM"))
    throw InputError({platform.hosts.empty() ? "" : platform.hosts.front().where.file},
                     "there is no host named RAM; hosts must be named RAM, CPU0..., CUDA0..., OpenCL0...");
}

void require_valid_link(const Link& link, const NameIndex& hosts, const NameIndex& links) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(link.where, fmt::format("link {}: {}", quote(link.name), cause));
  };
  if (!is_within(link.bandwidth_Bps, 1, 1e18))
    fail("its bandwidth must be between 1 and 1e18 bytes per second");
  if (!is_within(link.latency_s, 0, 1e6))
    fail("its latency must be between 0 and 1e6 seconds");
  if (!is_within(link.spread, 0, 1e3))
    fail("its spread must be between 0 and 1000");
  if (!is_within(link.duplex, 1e-3, 1))
    fail("its duplex factor must be between 0.001 and 1");
  if (!link.opposite.empty() && (!links.find(link.opposite) || link.opposite == link.name))
    fail(fmt::format("its opposite {} is not another link of this platform", quote(link.opposite)));
  const CopyModel& copies = link.copies;
  if (!is_within(copies.overlap, 0, 1))
    fail("its overlap must be between 0 and 1");
  if (!is_within(copies.handover, 0, 1))
    fail("its handover must be between 0 and 1");
  if (!copies.blocks.empty() && copies.blocks == copies.queue)
    fail("it blocks its own queue; remove one of the two");
  if (!copies.via.empty() && (!hosts.find(copies.via) || host_kind(copies.via) != HostKind::Ram))
    fail(fmt::format("it is staged via {}, which is not a RAM host of this platform", quote(copies.via)));
  for (const SizeCurve& curve : copies.curves)
    for (std::size_t index = 0; index < curve.size(); ++index) {
      if (!is_within(curve[index].factor, 1e-6, 1e6))
        fail("a curve's factors must be between 1e-6 and 1e6");
      if (index > 0 && curve[index].bytes <= curve[index - 1].bytes)
        fail("a curve's sizes must rise");
    }
}

void require_valid_cluster(const Platform& platform, const Cluster& cluster) {
  const auto fail = [&](const std::string& cause) {
    throw InputError({platform.hosts.front().where.file}, "the cluster: " + cause);
  };
  const std::size_t gpus = std::max<std::size_t>(platform.gpus().size(), 1);
  if (cluster.machines < 2 || cluster.machines > limits::cluster_gpus / gpus ||
      cluster.machines * platform.memory_nodes().size() > UINT16_MAX)
    fail(fmt::format("it needs two machines or more, and is past the limit with more than {} GPUs or {} memory nodes",
                     limits::cluster_gpus, UINT16_MAX));
  if (cluster.adapters < 1 || cluster.adapters > limits::memory_nodes || cluster.leaf_machines > limits::cluster_gpus)
    fail("a machine has 1 to 256 adapters, and a leaf at most 32768 machines");
  if (!is_within(cluster.bandwidth_Bps, 1, 1e18) || !is_within(cluster.latency_s, 0, 1e6))
    fail("its bandwidth must be between 1 and 1e18 bytes per second, and its latency at most 1e6 seconds");
  if (!is_within(cluster.oversubscription, 1, 1e3))
    fail("its oversubscription must be between 1 and 1000");
}

} // namespace

void require_valid(const Platform& platform) {
  const NameIndex hosts = unique_names(platform.hosts, "host");
  const NameIndex links = unique_names(platform.links, "link");
  require_valid_hosts(platform, hosts);
  for (const Link& link : platform.links)
    require_valid_link(link, hosts, links);

  if (platform.cluster)
    require_valid_cluster(platform, *platform.cluster);
  std::unordered_set<std::uint64_t> joined;
  joined.reserve(platform.routes.size());
  for (const Route& route : platform.routes) {
    const auto fail = [&](const std::string& cause) {
      throw InputError(route.where, fmt::format("route from {} to {}: {}", quote(route.src), quote(route.dst), cause));
    };
    for (const std::string* end : {&route.src, &route.dst})
      if (!hosts.find(*end))
        fail("there is no host " + quote(*end));
    if (route.links.empty())
      fail("it has no link");
    for (const std::string& link : route.links)
      if (!links.find(link))
        fail("there is no link " + quote(link));
    const std::uint64_t ends = hosts.find(route.src).value() * hosts.size() + hosts.find(route.dst).value();
    if (!joined.insert(ends).second)
      fail("it is defined twice (a route without symmetrical=\"NO\" also defines its reverse)");
  }
}

} // namespace nodetwin

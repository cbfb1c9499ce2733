#include "simplatform/guest/guest.hpp"

#include "simplatform/guest/guest_copies.hpp"

#include <map>
#include <set>

namespace nodetwin {

namespace {

/// The hosts and routes that a guest program sees: those of platform.xml; and each core and MAIN, which reach the
/// memory nodes as their RAM node does.
class GuestZone {
public:
  GuestZone(const Platform& platform, sg::s4u::NetZone* zone, GuestCopies& copies)
      : platform_(platform), zone_(zone), copies_(copies), paths_(copies.paths()) {}

  void build() {
    for (LinkId id = 0; id < platform_.links.size(); ++id)
      links_[platform_.links[id].name] = copies_.links().at(id);
    for (const auto& [key, value] : platform_.properties)
      zone_->set_property(key, value);
    for (std::size_t machine = 0; machine < paths_.machines(); ++machine)
      for (const Host& host : platform_.hosts)
        add_host(host, machine);
    for (const Seat& src : seats_)
      for (const Seat& dst : seats_)
        if (has_route(src, dst))
          join(src, dst);
    for (const Route& route : platform_.routes) {
      std::vector<sg::s4u::LinkInRoute> crossed;
      crossed.reserve(route.links.size());
      for (const std::string& name : route.links)
        crossed.emplace_back(links_.at(name));
      add_route(hosts_.at(route.src), hosts_.at(route.dst), crossed);
    }
    zone_->seal();
  }

private:
  struct Seat {
    sg::s4u::Host* host;
    NodeId node;
    bool is_core;
  };

  /// A core reaches the memory nodes of its own machine.
  bool has_route(const Seat& src, const Seat& dst) const {
    if (src.is_core == dst.is_core)
      return !src.is_core;
    return paths_.machine_of(src.node) == paths_.machine_of(dst.node);
  }

  void add_host(const Host& host, std::size_t machine) {
    const std::string name = platform_.cluster ? "n" + std::to_string(machine) + "/" + host.name : host.name;
    sg::s4u::Host* made = sg::add_host(zone_, name, host.speed_flops);
    hosts_.emplace(host.name, made);
    for (const auto& [key, value] : host.properties)
      made->set_property(key, value);
    if (!host.model.empty())
      made->set_property("model", host.model);
    if (host.memory_bytes != 0)
      made->set_property("memsize", std::to_string(host.memory_bytes));
    if (host.kind() == HostKind::Other && host.name != "MAIN")
      return;
    const NodeId local = host.kind() == HostKind::Other ? NodeId{0} : paths_.node(host.name);
    const auto node = static_cast<NodeId>(local + machine * paths_.nodes().size());
    seats_.push_back({made, node, host.kind() == HostKind::Cpu});
    copies_.add_host(made, node, is_memory_node(host.kind()));
  }

  void add_route(sg::s4u::Host* src, sg::s4u::Host* dst, const std::vector<sg::s4u::LinkInRoute>& crossed) {
    if (joined_.emplace(src, dst).second)
      sg::add_one_way_route(zone_, src, dst, crossed);
  }

  /// A link that limits nothing, and only tells a route's figures.
  sg::s4u::LinkInRoute token_link(const std::string& name, double bandwidth_Bps, double latency_s) {
    sg::s4u::Link*& link = links_[name];
    if (link == nullptr)
      link = sg::add_link(zone_, name, bandwidth_Bps)
                 ->set_latency(latency_s)
                 ->set_sharing_policy(sg::s4u::Link::SharingPolicy::FATPIPE);
    return sg::s4u::LinkInRoute(link);
  }

  void join(const Seat& src, const Seat& dst) {
    const std::span<const std::uint32_t> hops = paths_.hops(src.node, dst.node);
    if (src.node == dst.node && src.host != dst.host)
      add_route(src.host, dst.host, {token_link("nodetwin:same memory", 1e18, 1e-9)});
    else if (hops.size() == 1 && (src.node != dst.node || src.host->get_name() == paths_.name(src.node)))
      add_route(src.host, dst.host, copies_.links().route(paths_.path(hops.front())));
    else if (hops.size() > 1)
      add_route(src.host, dst.host,
                {token_link("nodetwin:staged " + paths_.name(src.node) + "-" + paths_.name(dst.node),
                            paths_.bandwidth_Bps(src.node, dst.node), paths_.latency_s(src.node, dst.node))});
  }

  const Platform& platform_;
  sg::s4u::NetZone* zone_;
  GuestCopies& copies_;
  const Paths& paths_;
  std::map<std::string, sg::s4u::Host*> hosts_; ///< The first machine's.
  std::map<std::string, sg::s4u::Link*> links_;
  std::vector<Seat> seats_;
  std::set<std::pair<sg::s4u::Host*, sg::s4u::Host*>> joined_;
};

} // namespace

void load_as_guest(const simgrid::s4u::Engine& engine, const Platform& platform, MemoryKind memory) {
  sg::require_known_version();
  require_valid(platform);
  constexpr std::size_t most_cluster_hosts = 5000;
  if (platform.cluster && platform.cluster->machines * platform.hosts.size() > most_cluster_hosts)
    throw InputError("this cluster is past the limit of 5000 hosts in another SimGrid program; compose it with fewer "
                     "--cores, or load its platform.xml");
  if (engine.get_host_count() > 0)
    throw InputError("this SimGrid engine has a platform already; load nodetwin's instead of it");
  for (const std::string& setting : sg::bus_settings())
    sg::s4u::Engine::set_config(setting);
  sg::s4u::NetZone* zone = sg::add_zone(engine, "nodetwin");
  static GuestCopies* copies = nullptr; // SimGrid calls it until the process ends.
  copies = new GuestCopies(engine, zone, platform, memory);
  GuestZone(platform, zone, *copies).build();
}

} // namespace nodetwin

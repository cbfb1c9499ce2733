#include "simplatform/guest/links.hpp"

#include <algorithm>
#include <utility>

namespace nodetwin {

DuplexLinks::DuplexLinks(const Platform& platform, const Paths& paths, sg::s4u::NetZone* zone)
    : paths_(paths), zone_(zone) {
  // SimGrid keeps one name for a link of its own.
  for (const Link& link : platform.links)
    listed_.emplace_back(link.name == "__loopback__" ? link.name + "\n" : link.name, link.latency_s);
  listed_.emplace_back("network", platform.cluster ? platform.cluster->latency_s / 2 : 0);
  listed_.emplace_back("network:uplink", 0);
  for (LinkId id = 0; id < platform.links.size(); ++id)
    made(id);
}

DuplexLinks::LinkState& DuplexLinks::made(LinkId id) {
  LinkState& state = links_[id];
  if (state.link != nullptr)
    return state;
  const LinkFigures figures = paths_.link(id);
  const auto& [name, latency_s] = listed_[paths_.listed_link(id)];
  const bool is_listed = id + 2 < listed_.size();
  state = {.link = sg::add_link(zone_, is_listed ? name : name + " " + std::to_string(id), figures.bandwidth_Bps),
           .alone_Bps = figures.bandwidth_Bps,
           .duplex = figures.duplex};
  state.link->set_latency(latency_s);
  if (figures.fatpipe)
    state.link->set_sharing_policy(sg::s4u::Link::SharingPolicy::FATPIPE);
  if (figures.opposite) {
    state.opposite = &made(*figures.opposite);
    state.opposite->slows.push_back(&state);
  }
  return state;
}

std::vector<sg::s4u::LinkInRoute> DuplexLinks::route(const Path& path) {
  std::vector<sg::s4u::LinkInRoute> crossed;
  crossed.reserve(path.links.size());
  for (const LinkId id : path.links)
    crossed.emplace_back(made(id).link);
  return crossed;
}

void DuplexLinks::count_flow(const Path& path, int change) {
  for (const std::uint32_t id : path.links)
    links_[id].flows += change;
  for (const std::uint32_t id : path.links) {
    links_[id].update_bandwidth();
    std::ranges::for_each(links_[id].slows, &LinkState::update_bandwidth);
  }
}

void DuplexLinks::LinkState::set_slowed(bool wanted) {
  if (std::exchange(slowed, wanted) != wanted)
    link->set_bandwidth(slowed ? alone_Bps * duplex : alone_Bps);
}

void DuplexLinks::LinkState::update_bandwidth() {
  if (opposite != nullptr)
    set_slowed(flows > 0 && opposite->flows > 0);
}

} // namespace nodetwin

#include "simplatform/guest/links.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace nodetwin {

DuplexLinks::DuplexLinks(const Platform& platform, sg::s4u::NetZone* zone) {
  std::unordered_map<std::string_view, std::size_t> ids;
  for (const Link& link : platform.links) {
    ids.emplace(link.name, links_.size());
    // SimGrid keeps this name for a link of its own.
    sg::s4u::Link* made =
        sg::add_link(zone, link.name == "__loopback__" ? link.name + "\n" : link.name, link.bandwidth_Bps);
    if (link.fatpipe)
      made->set_sharing_policy(sg::s4u::Link::SharingPolicy::FATPIPE);
    links_.push_back({.link = made, .alone_Bps = link.bandwidth_Bps, .duplex = link.duplex});
  }
  for (std::size_t id = 0; id < links_.size(); ++id)
    if (const std::string& opposite = platform.links[id].opposite; !opposite.empty()) {
      links_[id].opposite = &links_[ids.at(opposite)];
      links_[id].opposite->slows.push_back(&links_[id]);
    }
}

std::vector<sg::s4u::LinkInRoute> DuplexLinks::route(const Path& path) const {
  std::vector<sg::s4u::LinkInRoute> crossed;
  crossed.reserve(path.links.size());
  for (const std::uint32_t id : path.links)
    crossed.emplace_back(links_[id].link);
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

#include "simplatform/model/ownership.hpp"

#include <algorithm>
#include <set>

namespace nodetwin {

namespace {

/// Keeps the owners of `name` that are among the `ends`.
void narrow_owners(std::unordered_map<std::string, Owners>& owners, const std::string& name, const Owners& ends) {
  const auto [entry, is_new] = owners.try_emplace(name, ends);
  if (!is_new)
    std::erase_if(entry->second, [&](const std::string& gpu) { return std::ranges::count(ends, gpu) == 0; });
}

} // namespace

Ownership::Ownership(const Platform& platform) {
  std::unordered_map<std::string_view, std::string_view> gpu_of;
  for (const Host& host : platform.hosts)
    if (is_device(host.kind()))
      gpu_of[host.name] = host.same_as.empty() ? host.name : host.same_as;
  for (const Route& route : platform.routes) {
    Owners ends;
    for (const std::string* end : {&route.src, &route.dst})
      if (const auto gpu = gpu_of.find(*end); gpu != gpu_of.end() && std::ranges::count(ends, gpu->second) == 0)
        ends.emplace_back(gpu->second);
    for (const std::string& link : route.links)
      narrow_owners(links_, link, ends);
  }
  if (const std::vector<const Host*> gpus = platform.gpus(); gpus.size() == 1)
    share_two_way_links(platform, *gpus.front());
  for (const Link& link : platform.links) {
    Owners& owners = links_[link.name];
    if (!link.owner.empty())
      owners = gpu_of.contains(link.owner) ? Owners{link.owner} : Owners{};
    for (const std::string* queue : {&link.copies.queue, &link.copies.blocks})
      if (!queue->empty())
        narrow_owners(queues_, *queue, owners);
  }
}

void Ownership::share_two_way_links(const Platform& platform, const Host& gpu) {
  const std::string ram = gpu.near.empty() ? "RAM" : gpu.near;
  const Route* up = platform.find_route(ram, gpu.name);
  const Route* down = platform.find_route(gpu.name, ram);
  if (up == nullptr || down == nullptr || std::ranges::is_permutation(up->links, down->links))
    return;
  for (const std::string& link : up->links)
    if (std::ranges::count(down->links, link) > 0)
      links_[link].clear();
}

} // namespace nodetwin

#include "replay/study/gpu_count.hpp"

#include "simplatform/base/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace nodetwin {

namespace {

bool route_touches(const Route& route, const std::string& host) {
  return route.src == host || route.dst == host;
}

void remove_gpus(Platform& platform, std::set<std::string> gone) {
  for (const Host& host : platform.hosts)
    if (gone.contains(host.same_as))
      gone.insert(host.name);
  std::erase_if(platform.hosts, [&](const Host& host) { return gone.contains(host.name); });
  std::erase_if(platform.routes, [&](const Route& way) { return gone.contains(way.src) || gone.contains(way.dst); });
  std::set<std::string> used;
  for (const Route& route : platform.routes)
    used.insert(route.links.begin(), route.links.end());
  std::erase_if(platform.links, [&](const Link& link) { return !used.contains(link.name); });
  for (Link& link : platform.links)
    if (!used.contains(link.opposite))
      link.opposite.clear();
}

/// Replaces a host's name inside a link's or a queue's name; CUDA1 is not in CUDA10.
std::string with_host_renamed(std::string name, const std::string& from, const std::string& to) {
  for (std::size_t at = name.find(from); at != std::string::npos; at = name.find(from, at + 1))
    if (name.find_first_of("0123456789", at + from.size()) != at + from.size())
      name.replace(at, from.size(), to);
  return name;
}

/// Adds one GPU like `model`, reached as `model` is. It reaches `model` as `peer` does, if there is a peer.
class GpuCloner {
public:
  GpuCloner(Platform& platform, std::string model, std::string peer)
      : platform_(platform), model_(std::move(model)), peer_(std::move(peer)) {
    for (const Host& host : platform.hosts)
      if (!host.same_as.empty())
        twins_.insert(host.name);
    for (std::size_t index = 0; index < platform.links.size(); ++index) {
      const std::string& name = platform.links[index].name;
      // With one GPU, only its name tells that a link is shared. StarPU calls it Host. Share:CUDA0 is CUDA0's own.
      const bool shared = name.starts_with("Share") || name == "Host";
      const auto may_own = [&](const std::string& host) {
        return !shared || (!host.empty() && with_host_renamed(name, host, "*") != name);
      };
      owners_[name] = {index, may_own(model_), may_own(peer_)};
    }
    for (const Route& route : platform.routes)
      if (!is_twin(route))
        for (const std::string& link : route.links) {
          Owners& owners = owners_.at(link);
          owners.model = owners.model && route_touches(route, model_);
          owners.peer = owners.peer && route_touches(route, peer_);
        }
  }

  /// Returns the clone's name.
  std::string add() {
    Host host = *platform_.find_host(model_);
    const HostKind kind = host.kind();
    for (std::size_t number = platform_.hosts_of(kind).size(); platform_.find_host(host.name) != nullptr; ++number)
      host.name = host_name(kind, number);
    clone_ = host.name;
    platform_.hosts.push_back(std::move(host));

    const std::size_t first_new_link = platform_.links.size();
    std::vector<Route> originals;
    std::ranges::copy_if(platform_.routes, std::back_inserter(originals),
                         [&](const Route& route) { return route_touches(route, model_) && !is_twin(route); });
    for (const Route& route : originals) {
      add_route(route, false);
      if (route_touches(route, peer_))
        add_route(route, true);
    }
    for (std::size_t index = first_new_link; index < platform_.links.size(); ++index)
      if (!added_.contains(platform_.links[index].opposite))
        platform_.links[index].opposite.clear();
    return clone_;
  }

private:
  /// Whether every route over a link starts or ends at the model, and at the peer.
  struct Owners {
    std::size_t link = 0;
    bool model = false;
    bool peer = false;
  };

  bool is_twin(const Route& route) const { return twins_.contains(route.src) || twins_.contains(route.dst); }

  std::string renamed(const std::string& name, bool from_model) const {
    const std::string result = with_host_renamed(name, model_, clone_);
    return from_model ? with_host_renamed(result, peer_, model_) : result;
  }

  /// The same, but never the name itself.
  std::string fresh_name(const std::string& name, bool from_model) const {
    const std::string result = renamed(name, from_model);
    return result != name || name.empty() ? result : name + ":" + clone_;
  }

  /// With `from_model`, the model takes the peer's place in the route.
  void add_route(const Route& route, bool from_model) {
    Route copy{renamed(route.src, from_model), renamed(route.dst, from_model), {}};
    for (const std::string& name : route.links) {
      const Owners& owners = owners_.at(name);
      if (owners.model)
        copy.links.push_back(add_link(platform_.links[owners.link], from_model && owners.peer));
      else if (!from_model || !owners.peer)
        copy.links.push_back(name);
    }
    if (!copy.links.empty())
      platform_.routes.push_back(std::move(copy));
  }

  std::string add_link(Link link, bool from_model) {
    for (std::string* name : {&link.name, &link.opposite, &link.copies.queue, &link.copies.blocks}) {
      // A queue that is named after another GPU stays that GPU's.
      const bool of_other = name != &link.name && name->find(to_string(host_kind(model_))) != std::string::npos;
      *name = of_other ? renamed(*name, from_model) : fresh_name(*name, from_model);
    }
    link.origin = Origin::Estimated;
    if (added_.insert(link.name).second)
      platform_.links.push_back(link);
    return link.name;
  }

  Platform& platform_;
  std::string model_;
  std::string peer_;
  std::string clone_;
  std::set<std::string> twins_;
  std::unordered_map<std::string, Owners> owners_;
  std::unordered_set<std::string> added_;
};

} // namespace

std::vector<std::string> gpu_names(const Platform& platform) {
  std::vector<std::string> names;
  for (const HostKind kind : {HostKind::Cuda, HostKind::OpenCL})
    for (const Host* host : platform.hosts_of(kind))
      if (host->same_as.empty())
        names.push_back(host->name);
  return names;
}

std::vector<std::size_t> paths_per_link(const Platform& platform, const Paths& paths) {
  std::vector<std::size_t> counts(platform.links.size());
  for (const Path& path : paths.all())
    for (const std::uint32_t link : path.links)
      ++counts[link];
  return counts;
}

void set_gpu_count(Scenario& scenario, double count, const Location& where, Warnings& warnings) {
  Platform& platform = scenario.platform;
  std::vector<std::string> gpus = gpu_names(platform);
  if (count != std::floor(count))
    throw InputError(where, fmt::format("{} is not a whole number of GPUs", count));
  if (count + static_cast<double>(platform.memory_nodes().size() - gpus.size()) > limits::memory_nodes)
    throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
  const auto wanted = static_cast<std::size_t>(count);
  if (wanted < gpus.size())
    remove_gpus(platform, {gpus.begin() + static_cast<std::ptrdiff_t>(wanted), gpus.end()});
  if (wanted <= gpus.size())
    return;
  if (gpus.empty())
    throw InputError(where, "this platform has no GPU to clone");

  warnings.push_back(fmt::format("{} of the {} GPUs are estimated: clones of {} that share its shared links",
                                 wanted - gpus.size(), wanted, gpus.back()));
  std::vector<KernelModel>& models = scenario.kernels.models;
  while (gpus.size() < wanted) {
    const std::string model = gpus.back();
    const std::string peer = gpus.size() > 1 ? gpus[gpus.size() - 2] : "";
    gpus.push_back(GpuCloner(platform, model, peer).add());
    for (std::size_t index = 0, known = models.size(); index < known; ++index)
      if (models[index].device == model) {
        models.push_back(models[index]);
        models.back().device = gpus.back();
        models.back().origin = Origin::Estimated;
      }
  }
}

} // namespace nodetwin

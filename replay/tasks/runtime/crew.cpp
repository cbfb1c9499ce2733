#include "replay/tasks/runtime/crew.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

namespace {

/// Platforms that do not say which OpenCL host repeats a CUDA host still give both the same model and number.
bool repeats_a_cuda_host(const Platform& platform, const Host& host) {
  if (host.kind() != HostKind::OpenCL)
    return false;
  const Host* twin = platform.find_host("CUDA" + host.name.substr(to_string(HostKind::OpenCL).size()));
  return !host.same_as.empty() || (twin != nullptr && !host.model.empty() && twin->model == host.model);
}

} // namespace

Crew make_crew(const Platform& platform, const Paths& paths, std::optional<std::size_t> cpus) {
  Crew crew;
  for (const HostKind kind : {HostKind::Cuda, HostKind::OpenCL})
    for (const Host* host : platform.hosts_of(kind))
      if (!repeats_a_cuda_host(platform, *host))
        crew.hosts.push_back(host);
  crew.devices = crew.hosts.size();

  std::vector<const Host*> cores = platform.hosts_of(HostKind::Cpu);
  if (cpus > cores.size())
    throw InputError(fmt::format("--cpus {}: this platform has {} cores", *cpus, cores.size()));
  const std::size_t kept = cpus.value_or(cores.size() - std::min(cores.size(), crew.devices));
  crew.spare_cores = cores.size() - kept;
  for (std::size_t device = 0; device < crew.devices && cores.size() > kept; ++device) {
    const auto driver = std::find_if(cores.rbegin(), cores.rend(),
                                     [&](const Host* core) { return core->near == crew.hosts[device]->near; });
    cores.erase(driver != cores.rend() ? driver.base() - 1 : cores.end() - 1);
  }
  cores.resize(kept);
  crew.hosts.insert(crew.hosts.end(), cores.begin(), cores.end());

  for (const Host* host : crew.hosts)
    crew.workers.push_back({host->name, is_device(host->kind()), paths.node(host->name)});
  return crew;
}

} // namespace nodetwin

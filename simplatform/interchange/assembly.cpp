#include "simplatform/interchange/assembly.hpp"

#include <fmt/core.h>

namespace nodetwin {

Platform bare_platform() {
  return {.hosts = {{.name = "MAIN"}, {.name = "RAM"}}};
}

std::size_t estimated_cores(std::size_t devices, Warnings& warnings) {
  warnings.push_back(
      fmt::format("estimated: {} cores, since the source does not count them; add CPU hosts to platform.xml for more",
                  devices + 1));
  return devices + 1;
}

void add_core_hosts(Platform& platform, std::size_t cores) {
  for (std::size_t core = 0; core < cores; ++core)
    platform.hosts.push_back({.name = host_name(HostKind::Cpu, core)});
}

void add_copy_route(Platform& platform, const std::string& src, const std::string& dst, Link own,
                    std::vector<std::string> shared) {
  own.name = src + "-" + dst;
  shared.insert(shared.begin(), own.name);
  platform.routes.push_back({src, dst, std::move(shared), own.where});
  platform.links.push_back(std::move(own));
}

Calibration derived_calibration(Platform platform, Origin origin) {
  require_valid(platform);
  Calibration calibration{.matrices = matrices_of(platform, origin), .affinity = affinity_of(platform)};
  calibration.platform = std::move(platform);
  return calibration;
}

} // namespace nodetwin

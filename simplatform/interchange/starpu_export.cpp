#include "simplatform/base/units.hpp"
#include "simplatform/formats/platform_xml.hpp"
#include "simplatform/interchange/starpu_bus.hpp"
#include "simplatform/interchange/starpu_folder.hpp"
#include "simplatform/model/paths.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <fmt/ranges.h>
#include <map>
#include <sstream>

namespace nodetwin {

namespace {

/// StarPU starts on MAIN, and copies between GPUs only if every pair has a route.
Platform platform_for_starpu(Platform platform, const Paths& paths, Warnings& warnings) {
  if (platform.find_host("MAIN") == nullptr)
    platform.hosts.push_back({.name = "MAIN"});
  bool all_peers = true;
  for (NodeId src = 0; src < paths.nodes().size(); ++src)
    for (NodeId dst = 0; dst < paths.nodes().size(); ++dst) {
      if (src != dst)
        paths.require_route(src, dst);
      if (paths.kind(src) == HostKind::Cuda && paths.kind(dst) == HostKind::Cuda && paths.hops(src, dst).size() > 1)
        all_peers = all_peers && platform.find_route(paths.nodes()[src], paths.nodes()[dst]) != nullptr;
    }
  std::vector<std::string> unsized;
  for (Host& host : platform.hosts) {
    if (host.kind() == HostKind::Cuda)
      host.properties.try_emplace("memcpy_peer", all_peers ? "1" : "0");
    if (is_device(host.kind()) && host.memory_bytes == 0) {
      host.memory_bytes = 1024 * GiB;
      unsized.push_back(host.name);
    }
  }
  if (!unsized.empty())
    warnings.push_back(fmt::format("StarPU's simulator needs a memory size, and none is known for {}: 1 TiB is written",
                                   fmt::join(unsized, ", ")));
  return platform;
}

/// StarPU calibrates again unless it also finds the XML in SimGrid's version 3: other names, and no units.
std::string in_version_3(const std::string& xml) {
  pugi::xml_document document;
  document.load_string(xml.c_str(), pugi::parse_full);
  document.first_child().next_sibling().set_value(R"(platform SYSTEM "http://simgrid.gforge.inria.fr/simgrid.dtd")");
  pugi::xml_node root = document.document_element();
  root.attribute("version") = "3";
  pugi::xml_node config = root.child("config");
  config.append_attribute("id") = "General";
  config.find_child_by_attribute("id", "network/TCP-gamma").attribute("id") = "network/TCP_gamma";
  pugi::xml_node zone = root.child("zone");
  zone.set_name("AS");
  for (const pugi::xml_node host : zone.children("host")) {
    host.attribute("speed") = parse_speed(host.attribute("speed").value());
    host.attribute("speed").set_name("power");
  }
  for (const pugi::xml_node link : zone.children("link")) {
    link.attribute("bandwidth") = parse_bandwidth(link.attribute("bandwidth").value());
    link.attribute("latency") = parse_seconds(link.attribute("latency").value());
  }
  std::ostringstream out;
  document.save(out, "  ", pugi::format_indent, pugi::encoding_utf8);
  return std::move(out).str();
}

} // namespace

std::map<std::string, std::string> export_starpu(const Calibration& calibration, const std::string& host,
                                                 Warnings& warnings) {
  if (host.empty() || host.starts_with('.') || host.find('/') != std::string::npos)
    throw InputError(fmt::format("{} cannot name StarPU's files; give a host name with --host", quote(host)));
  const Platform& platform = calibration.platform;
  const StarpuLayout layout{platform.hosts_of(HostKind::Cpu).size(), platform.hosts_of(HostKind::Ram).size(),
                            platform.hosts_of(HostKind::Cuda).size(), platform.hosts_of(HostKind::OpenCL).size()};
  const Paths paths(platform);
  if (paths.nodes() != layout.nodes())
    throw InputError(fmt::format("StarPU numbers its nodes without gaps, but this platform has {}; rename its hosts",
                                 fmt::join(paths.nodes(), ", ")));
  const std::string xml = write_platform_xml(platform_for_starpu(platform, paths, warnings));
  // StarPU's matrices have no gaps: the routes give what ours lack.
  Matrices matrices = matrices_of(platform, Origin::Estimated);
  matrices.bandwidth_Bps.overlay(calibration.matrices.bandwidth_Bps);
  matrices.latency_s.overlay(calibration.matrices.latency_s);
  const std::string stem = "bus/" + host;
  return {{stem + ".config", write_starpu_config(layout)},
          {stem + ".affinity", write_starpu_affinity(calibration.affinity, layout)},
          {stem + ".bandwidth", write_starpu_matrix(matrices.bandwidth_Bps, Quantity::Bandwidth)},
          {stem + ".latency", write_starpu_matrix(matrices.latency_s, Quantity::Latency)},
          {stem + ".platform.v4.xml", xml},
          {stem + ".platform.xml", in_version_3(xml)}};
}

} // namespace nodetwin

#pragma once

#include "simplatform/base/text.hpp"

#include <cstdint>

/// hwloc's XML export: topology.xml in a platform folder.
namespace nodetwin {

/// Cores under one package or cache. Core n is the host CPUn.
struct CoreGroup {
  std::string shares{}; ///< Such as "Package" or "L3 cache of 32 MiB".
  std::vector<std::uint32_t> cores{};
};

struct TopologyLine {
  std::size_t depth = 0;
  std::string text{};
  std::string pci{}; ///< The bus id, if this is a PCI device.
};

struct Topology {
  std::vector<CoreGroup> groups{};  ///< Of two cores or more, widest kind first.
  std::vector<TopologyLine> tree{}; ///< Down to what cores share, and to display and compute devices.
};

/// Throws an InputError if hwloc cannot read it.
Topology read_topology(const Text& text);

/// The same XML with only the facts that are the same on every machine of its make.
std::string anonymous_topology(const std::string& xml);

} // namespace nodetwin

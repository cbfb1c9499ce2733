#include "simplatform/formats/topology.hpp"

#include "simplatform/base/jobs.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>

namespace nodetwin {

namespace {

constexpr std::array<std::string_view, 8> impersonal_infos{"CPUVendor",      "CPUModel",     "CPUFamilyNumber",
                                                           "CPUModelNumber", "Architecture", "PCIVendor",
                                                           "PCIDevice",      "Inclusive"};

std::vector<std::uint32_t> cores_under(hwloc_topology_t topology, hwloc_obj_t object) {
  std::vector<std::uint32_t> cores;
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  for (hwloc_obj_t core = nullptr;
       (core = hwloc_get_next_obj_inside_cpuset_by_depth(topology, object->cpuset, depth, core)) != nullptr;)
    cores.push_back(core->logical_index);
  return cores;
}

std::string object_label(hwloc_obj_t object) {
  if (hwloc_obj_type_is_cache(object->type) != 0)
    return fmt::format("L{} cache of {}", object->attr->cache.depth, format_bytes(object->attr->cache.size));
  if (object->type == HWLOC_OBJ_NUMANODE)
    return fmt::format("NUMA node {} of {}", object->logical_index, format_bytes(object->attr->numanode.local_memory));
  if (object->type == HWLOC_OBJ_BRIDGE)
    return object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST ? "Host bridge" : "PCI bridge";
  return hwloc_obj_type_string(object->type);
}

/// Display controllers, co-processors and accelerators, by PCI class.
bool is_compute_device(hwloc_obj_t object) {
  const unsigned pci_class = object->attr->pcidev.class_id;
  return pci_class >> 8U == 0x03 || pci_class == 0x0b40 || pci_class >> 8U == 0x12;
}

/// Adds the lines of `object` and what is under it, unless nothing there is worth showing.
void add_tree_lines(hwloc_topology_t topology, hwloc_obj_t object, std::size_t depth,
                    std::vector<TopologyLine>& lines) {
  if (object->type == HWLOC_OBJ_PCI_DEVICE) {
    const auto& pci = object->attr->pcidev;
    const std::string id = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", unsigned{pci.domain}, pci.bus, pci.dev, pci.func);
    if (is_compute_device(object))
      lines.push_back({depth, "PCI " + id, id});
    return;
  }
  const bool has_cores = hwloc_obj_type_is_normal(object->type) != 0;
  const std::size_t cores = has_cores ? cores_under(topology, object).size() : 0;
  const std::size_t first = lines.size();
  lines.push_back(
      {depth, object_label(object) + (has_cores ? fmt::format(", {} core{}", cores, cores == 1 ? "" : "s") : "")});
  for (hwloc_obj_t child : {object->memory_first_child, object->first_child, object->io_first_child})
    for (; child != nullptr; child = child->next_sibling)
      add_tree_lines(topology, child, depth + 1, lines);
  if (lines.size() == first + 1 && cores < 2 && object->type != HWLOC_OBJ_NUMANODE && object->type != HWLOC_OBJ_PACKAGE)
    lines.pop_back();
}

/// hwloc names no line in its errors, and recurses as deep as the XML goes.
void require_shallow_xml(const Text& text) {
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.content.data(), text.content.size()); !parsed)
    throw InputError(text.at_offset(static_cast<std::size_t>(parsed.offset)),
                     fmt::format("not valid XML: {}", parsed.description()));
  struct DepthCheck final : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& /*node*/) override { return static_cast<std::size_t>(depth()) < limits::nesting; }
  } check;
  if (!document.traverse(check))
    throw InputError({text.file}, fmt::format("nested deeper than the limit of {}", limits::nesting));
}

Topology load_topology(const Text& text) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0)
    throw MachineError("hwloc cannot start");
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> owner(topology, hwloc_topology_destroy);
  if (hwloc_topology_set_xmlbuffer(topology, text.content.c_str(), static_cast<int>(text.content.size() + 1)) != 0 ||
      hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) != 0 ||
      hwloc_topology_load(topology) != 0)
    throw InputError({text.file}, "hwloc cannot read this topology");
  Topology result;
  for (int depth = 1; depth < hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE); ++depth)
    for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_depth(topology, depth, object)) != nullptr;)
      if (std::vector<std::uint32_t> cores = cores_under(topology, object); cores.size() > 1)
        result.groups.push_back({object_label(object), std::move(cores)});
  add_tree_lines(topology, hwloc_get_root_obj(topology), 0, result.tree);
  return result;
}

} // namespace

Topology read_topology(const Text& text) {
  require_shallow_xml(text);
  // hwloc aborts on some damaged files, so a child process tries first.
  try {
    run_isolated([&] { return Json(load_topology(text).tree.size()); });
  } catch (const Error&) {
    throw InputError({text.file},
                     "hwloc " HWLOC_VERSION " cannot read this topology; remove the file, or calibrate again");
  }
  return load_topology(text);
}

std::string anonymous_topology(const std::string& xml) {
  pugi::xml_document document;
  document.load_string(xml.c_str(), pugi::parse_default | pugi::parse_declaration | pugi::parse_doctype);
  for (const pugi::xpath_node& info : document.select_nodes("//info"))
    if (std::ranges::count(impersonal_infos, info.node().attribute("name").value()) == 0)
      info.parent().remove_child(info.node());
  std::ostringstream out;
  document.save(out, "  ");
  return std::move(out).str();
}

} // namespace nodetwin

#include "calibrator/machine/machine.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <map>

namespace nodetwin {

namespace {

/// By name, which puts CUDA's devices before OpenCL's.
std::map<std::string, Backend>& backends() {
  static std::map<std::string, Backend> table;
  return table;
}

std::uint64_t whole_gibibytes(std::uint64_t bytes) {
  return (bytes + GiB / 2) / GiB;
}

} // namespace

std::string pci_bus_id(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

bool register_backend(const std::string& name, Backend backend) {
  return backends().emplace(name, backend).second;
}

Machine::Machine(std::unique_ptr<System> system, Discovery discovery)
    : system_(std::move(system)), layout_(system_->layout()), found_(std::move(discovery)) {
  for (const auto& device : devices()) {
    MeasuredNode& node = device->node;
    node.near = "RAM";
    system_->locate(node);
    if (node.integrated) // Whatever PCIe link it shows, its copies do not cross it.
      node.link_Bps = 0;
    if (host_kind(node.name) != HostKind::OpenCL || node.pci.empty())
      continue;
    const auto twin = std::ranges::find_if(devices(), [&](const auto& other) {
      return host_kind(other->node.name) == HostKind::Cuda && other->node.pci == node.pci;
    });
    if (twin != devices().end())
      node.same_as = (*twin)->node.name;
  }
}

Machine Machine::discover(const DeviceChoice& choice) {
  Discovery all;
  for (const std::string& name : choice.backends)
    if (name != "cuda" && name != "opencl" && name != "none")
      throw InputError({"--backend"}, quote(name) + " is not cuda, opencl or none");
    else if (name != "none" && !backends().contains(name))
      all.warnings.push_back(fmt::format("this nodetwin-calibrate was built without {}", name));
  std::unique_ptr<System> system = open_system();
  KnownDevices known{.installed = system->pci_devices()};
  for (const auto& [name, backend] : backends()) {
    if (!choice.backends.empty() && std::ranges::count(choice.backends, name) == 0)
      continue;
    Discovery found = backend(choice, known);
    // Measuring a GPU a second time doubles the wait, and is of use only to those who ask for OpenCL.
    if (choice.backends.empty())
      for (const auto& device : found.devices)
        known.taken.push_back({device->node.pci, device->vendor});
    std::ranges::move(found.devices, std::back_inserter(all.devices));
    std::ranges::move(found.warnings, std::back_inserter(all.warnings));
    all.versions.merge(found.versions);
  }
  return {std::move(system), std::move(all)};
}

Device* Machine::device(const std::string& name) const {
  for (const auto& device : devices())
    if (device->node.name == name)
      return device.get();
  ram_index(name);
  return nullptr;
}

std::size_t Machine::ram_index(const std::string& name) const {
  const auto ram = std::ranges::find(layout_.rams, name, &MeasuredNode::name);
  if (ram != layout_.rams.end())
    return static_cast<std::size_t>(ram - layout_.rams.begin());
  std::vector<std::string> names;
  for (const MeasuredNode& node : nodes())
    names.push_back(node.name);
  throw InputError(fmt::format("this machine has no memory node {}; it has {}", quote(name), fmt::join(names, ", ")));
}

std::vector<MeasuredNode> Machine::nodes() const {
  std::vector<MeasuredNode> all = layout_.rams;
  for (const auto& device : devices())
    all.push_back(device->node);
  return all;
}

Provenance Machine::provenance() const {
  Provenance provenance{.cpu_mask = layout_.cpu_mask, .versions = layout_.versions, .warnings = found_.warnings};
  provenance.versions.insert(found_.versions.begin(), found_.versions.end());
  provenance.versions["nodetwin"] = NODETWIN_VERSION;
  Fingerprint& parts = provenance.fingerprint;
  parts[layout_.processor] = 1;
  for (const MeasuredNode& ram : layout_.rams) {
    ++parts[fmt::format("NUMA node of {} GiB", whole_gibibytes(ram.memory_bytes))];
    parts["usable core"] += ram.cores.size();
  }
  // A device without a bus id may be a processor, whose memory depends on what is free.
  for (const auto& device : devices()) {
    const MeasuredNode& node = device->node;
    ++parts[fmt::format(
        "{} device {}{}", to_string(host_kind(node.name)), node.model,
        node.pci.empty() ? "" : fmt::format(" of {} GiB at {}", whole_gibibytes(node.memory_bytes), node.pci))];
  }
  return provenance;
}

} // namespace nodetwin

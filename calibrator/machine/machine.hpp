#pragma once

#include "calibrator/machine/device.hpp"
#include <map>

namespace nodetwin {

struct SystemLayout {
  std::vector<MeasuredNode> rams{}; ///< With the cores that this process may use.
  std::string processor{};          ///< Of the whole machine, whatever is hidden from this process.
  std::string cpu_mask{};
  bool restricted = false;
  std::string topology_xml{};
  std::map<std::string, std::string> versions{};
};

/// Processors, RAM and the clock. RAM nodes go by their index in SystemLayout::rams.
class System {
public:
  virtual ~System() = default;

  virtual SystemLayout layout() const = 0;
  virtual std::vector<PciDevice> pci_devices() const = 0;
  /// Sets a device's nearest RAM node, bridges and link rate from its PCI bus id.
  virtual void locate(MeasuredNode& device) const = 0;
  /// Moves this thread, and what it allocates, to a RAM node; to no node means as it was at the start.
  /// False if the system refuses.
  virtual bool bind(std::optional<std::size_t> ram) = 0;
  /// Ordinary memory, with its pages in place.
  virtual Buffer allocate(std::uint64_t bytes) = 0;
  /// The RAM nodes that hold a buffer's pages. None if the system does not tell.
  virtual std::vector<std::size_t> rams_holding(const Buffer& buffer) const = 0;
  /// Copies within RAM.
  virtual std::unique_ptr<Stream> open_stream() = 0;
  /// On one core. Null, with a warning, if a library is missing.
  virtual std::unique_ptr<TileKernels> tile_kernels(Warnings& warnings) = 0;
  virtual double now() = 0;
};

/// The real one, through hwloc.
std::unique_ptr<System> open_system();

class Machine {
public:
  /// Places the devices in the topology, and tells which of them are one GPU seen twice.
  Machine(std::unique_ptr<System> system, Discovery discovery);

  /// The real machine. A GPU that CUDA has is left out of OpenCL, unless the back ends are named.
  /// Throws an InputError for an unknown back end.
  static Machine discover(const DeviceChoice& choice);

  System& system() const { return *system_; }
  const SystemLayout& layout() const { return layout_; }
  const std::vector<std::unique_ptr<Device>>& devices() const { return found_.devices; }
  /// Null for a RAM node. Throws an InputError that lists the nodes.
  Device* device(const std::string& name) const;
  std::size_t ram_index(const std::string& name) const;

  /// RAM nodes, then devices.
  std::vector<MeasuredNode> nodes() const;
  /// All but the date and the effort.
  Provenance provenance() const;

private:
  std::unique_ptr<System> system_;
  SystemLayout layout_;
  Discovery found_;
};

} // namespace nodetwin

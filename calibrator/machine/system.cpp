#include "calibrator/machine/machine.hpp"
#include "calibrator/machine/openblas.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/topology.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <map>

namespace nodetwin {

namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap new_bitmap() {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!bitmap)
    throw std::bad_alloc();
  return bitmap;
}

void check_hwloc(int status, std::string_view what) {
  if (status != 0)
    throw MachineError(fmt::format("hwloc cannot {}: {}", what, std::strerror(errno)));
}

class RamStream final : public Stream {
public:
  void copy(Place dst, Place src, std::uint64_t bytes) override { std::memcpy(dst.address(), src.address(), bytes); }
  bool done() override { return true; }
  void wait() override {}
};

class HwlocSystem final : public System {
public:
  HwlocSystem() {
    load();
    hwloc_topology_t topology = topology_.get();
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char* model = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
    model_ = model != nullptr ? trim(model) : "processor";
    threads_ = hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology));

    if (hwloc_get_cpubind(topology, mask_.get(), HWLOC_CPUBIND_THREAD) != 0)
      hwloc_bitmap_fill(mask_.get());
    hwloc_bitmap_and(mask_.get(), mask_.get(), hwloc_topology_get_topology_cpuset(topology));
    knows_policy_ =
        hwloc_get_membind(topology, policy_nodes_.get(), &policy_, memory_flags) == 0 && policy_ != HWLOC_MEMBIND_MIXED;
    // Devices and memory beside cores that we may not use must stay in the topology, and in their place.
    for (hwloc_obj_t pci = nullptr; (pci = hwloc_get_next_pcidev(topology, pci)) != nullptr;)
      hwloc_bitmap_copy(device_nodes_.emplace(pci, new_bitmap()).first->second.get(),
                        hwloc_get_non_io_ancestor_obj(topology, pci)->nodeset);
    check_hwloc(hwloc_topology_restrict(topology, mask_.get(), HWLOC_RESTRICT_FLAG_ADAPT_IO), "apply the CPU mask");

    for (hwloc_obj_t node = nullptr;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)) != nullptr;)
      if (node->attr->numanode.local_memory > 0 &&
          (node->subtype == nullptr || std::string_view(node->subtype) != "GPUMemory"))
        rams_.push_back(node);
    if (rams_.empty()) // Some sandboxes hide the size of their memory.
      rams_.push_back(hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, 0));
  }

  SystemLayout layout() const override {
    hwloc_topology_t topology = topology_.get();
    SystemLayout layout{.processor = fmt::format("{} with {} hardware threads", model_, threads_),
                        .restricted = hwloc_bitmap_weight(mask_.get()) < threads_,
                        .topology_xml = export_xml(),
                        .versions = {{"hwloc", HWLOC_VERSION}}};
    layout.cpu_mask.resize(static_cast<std::size_t>(hwloc_bitmap_list_snprintf(nullptr, 0, mask_.get())));
    hwloc_bitmap_list_snprintf(layout.cpu_mask.data(), layout.cpu_mask.size() + 1, mask_.get());
    for (hwloc_obj_t ram : rams_)
      layout.rams.push_back({host_name(HostKind::Ram, layout.rams.size()), model_, ram->attr->numanode.local_memory});
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_depth(topology, depth, core)) != nullptr;)
      layout.rams[first_ram_in(core->nodeset)].cores.push_back(core->logical_index);
    return layout;
  }

  std::vector<PciDevice> pci_devices() const override {
    std::vector<PciDevice> devices;
    for (hwloc_obj_t pci = nullptr; (pci = hwloc_get_next_pcidev(topology_.get(), pci)) != nullptr;) {
      const auto& at = pci->attr->pcidev;
      devices.push_back({pci_bus_id(at.domain, at.bus, at.dev, at.func), at.vendor_id});
    }
    return devices;
  }

  void locate(MeasuredNode& device) const override {
    hwloc_obj_t pci = hwloc_get_pcidev_by_busidstring(topology_.get(), device.pci.c_str());
    if (pci == nullptr)
      return;
    device.near = host_name(HostKind::Ram, first_ram_in(device_nodes_.at(pci).get()));
    device.link_Bps = std::round(static_cast<double>(pci->attr->pcidev.linkspeed) * 100) * 1e7;
    for (hwloc_obj_t above = pci->parent; above->type == HWLOC_OBJ_BRIDGE; above = above->parent) {
      const auto& below = above->attr->bridge.downstream.pci;
      device.bridges.insert(device.bridges.begin(),
                            fmt::format("{:04x}:{:02x}", unsigned{below.domain}, below.secondary_bus));
    }
  }

  bool bind(std::optional<std::size_t> ram) override {
    hwloc_topology_t topology = topology_.get();
    hwloc_obj_t node = ram ? rams_.at(*ram) : nullptr;
    const bool has_cores = node != nullptr && hwloc_bitmap_iszero(node->cpuset) == 0;
    const bool thread = hwloc_set_cpubind(topology, has_cores ? node->cpuset : mask_.get(), HWLOC_CPUBIND_THREAD) == 0;
    if (node != nullptr)
      return hwloc_set_membind(topology, node->nodeset, HWLOC_MEMBIND_BIND, memory_flags | HWLOC_MEMBIND_STRICT) == 0 &&
             thread;
    return knows_policy_ && hwloc_set_membind(topology, policy_nodes_.get(), policy_, memory_flags) == 0 && thread;
  }

  Buffer allocate(std::uint64_t bytes) override {
    void* address = hwloc_alloc(topology_.get(), bytes);
    if (address == nullptr)
      throw MachineError("RAM: cannot allocate " + format_bytes(bytes));
    std::memset(address, 1, bytes);
    return {{address, [topology = topology_, bytes](void* memory) { hwloc_free(topology.get(), memory, bytes); }},
            bytes};
  }

  std::vector<std::size_t> rams_holding(const Buffer& buffer) const override {
    hwloc_topology_t topology = topology_.get();
    const Bitmap nodes = new_bitmap();
    // For a topology that it read from a file, hwloc would name every node.
    if (hwloc_topology_is_thissystem(topology) == 0 ||
        hwloc_get_area_memlocation(topology, buffer.handle.get(), buffer.bytes, nodes.get(), HWLOC_MEMBIND_BYNODESET) !=
            0)
      return {};
    std::vector<std::size_t> holders;
    for (std::size_t ram = 0; ram < rams_.size(); ++ram)
      if (hwloc_bitmap_isset(nodes.get(), rams_[ram]->os_index) != 0)
        holders.push_back(ram);
    return holders;
  }

  std::unique_ptr<Stream> open_stream() override { return std::make_unique<RamStream>(); }

  std::unique_ptr<TileKernels> tile_kernels(Warnings& warnings) override { return open_openblas(warnings); }

  double now() override { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
  static constexpr int memory_flags = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET;

  void load() {
    hwloc_topology_t topology = nullptr;
    check_hwloc(hwloc_topology_init(&topology), "start");
    topology_.reset(topology, hwloc_topology_destroy);
    // Devices are found by their PCI bus id, so these slow plugins are not needed. An absent one gives an error.
    for (const char* plugin : {"cuda", "nvml", "opencl", "rsmi", "levelzero", "gl"})
      hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, plugin);
    for (const hwloc_obj_type_t type : {HWLOC_OBJ_BRIDGE, HWLOC_OBJ_PCI_DEVICE})
      check_hwloc(hwloc_topology_set_type_filter(topology, type, HWLOC_TYPE_FILTER_KEEP_IMPORTANT), "look for devices");
    check_hwloc(hwloc_topology_load(topology), "read this machine's topology");
  }

  std::size_t first_ram_in(hwloc_const_nodeset_t nodes) const {
    const auto ram =
        std::ranges::find_if(rams_, [&](hwloc_obj_t node) { return hwloc_bitmap_isset(nodes, node->os_index) != 0; });
    return ram == rams_.end() ? 0 : static_cast<std::size_t>(ram - rams_.begin());
  }

  std::string export_xml() const {
    char* buffer = nullptr;
    int length = 0;
    check_hwloc(hwloc_topology_export_xmlbuffer(topology_.get(), &buffer, &length, 0), "export the topology");
    const std::string xml = buffer;
    hwloc_free_xmlbuffer(topology_.get(), buffer);
    return anonymous_topology(xml);
  }

  std::shared_ptr<hwloc_topology> topology_;
  std::string model_;
  int threads_ = 0;
  std::vector<hwloc_obj_t> rams_;
  std::map<hwloc_obj_t, Bitmap> device_nodes_;
  Bitmap mask_ = new_bitmap();
  Bitmap policy_nodes_ = new_bitmap();
  hwloc_membind_policy_t policy_ = HWLOC_MEMBIND_DEFAULT;
  bool knows_policy_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace

std::unique_ptr<System> open_system() {
  return std::make_unique<HwlocSystem>();
}

} // namespace nodetwin

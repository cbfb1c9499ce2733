#include "calibrator/measure/plan.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <map>
#include <utility>

namespace nodetwin {

namespace {

using DeviceGroup = std::vector<const PlanDevice*>;

class Planner {
public:
  explicit Planner(const PlanInput& input)
      : input_(input), quick_(input.effort == Effort::Quick), large_(std::min(input.largest, 32 * MiB)) {
    for (const PlanDevice& device : input.devices)
      if (device.node.same_as.empty())
        distinct_.push_back(&device);
    for (const std::string& src : input.rams)
      for (const std::string& dst : input.rams)
        if (src != dst)
          add_curve(src, dst, few_sizes());
    for (const PlanDevice& device : input.devices)
      add_host_paths(device);
    for (const PlanDevice* device : distinct_)
      add_peer_paths(*device);
    add_host_contention();
    if (!quick_)
      for (const PlanDevice* device : distinct_)
        add_peer_contention(*device);
  }

  std::vector<Experiment> take() { return std::move(plan_); }

private:
  /// Powers of two, and the sizes halfway where drivers change their method.
  std::vector<std::uint64_t> all_sizes(std::uint64_t largest) const {
    std::vector<std::uint64_t> sizes{1, 64, 256};
    for (std::uint64_t size = KiB; size <= largest; size *= 2) {
      sizes.push_back(size);
      if (size < largest && size >= 4 * KiB && size <= (quick_ ? 16 * KiB : 4 * MiB))
        sizes.push_back(size + size / 2);
    }
    return sizes;
  }

  /// A driver stages pageable memory in pieces, so the time jumps just past a power of two.
  std::vector<std::uint64_t> pageable_sizes() const {
    std::vector<std::uint64_t> sizes = all_sizes(input_.largest);
    for (std::uint64_t size = 64 * KiB; size <= 2 * MiB && size < input_.largest; size *= 2)
      sizes.push_back(size + size / 16);
    std::ranges::sort(sizes);
    return sizes;
  }

  /// Each is copied twice, so the large ones are few. Just past 4 MiB the gain can end at once.
  std::vector<std::uint64_t> warm_sizes() const {
    std::vector<std::uint64_t> sizes = pageable_sizes();
    std::erase_if(sizes, [&](std::uint64_t size) { return size > large_ / 8 && size != large_ / 4 && size != large_; });
    for (const std::uint64_t size : {4 * MiB + 256 * KiB, 6 * MiB})
      if (size < large_ && std::ranges::count(sizes, size) == 0)
        sizes.insert(std::ranges::upper_bound(sizes, size), size);
    return sizes;
  }

  std::vector<std::uint64_t> few_sizes() const {
    if (quick_)
      return {1, large_};
    return {1, large_ / 4096, large_ / 256, large_ / 32, large_ / 4, large_};
  }

  void add_curve(const std::string& src, const std::string& dst, const std::vector<std::uint64_t>& sizes,
                 MemoryKind memory = MemoryKind::Pinned) {
    for (const std::uint64_t bytes : sizes)
      plan_.push_back(lone_copy({src, dst, bytes, memory}));
  }

  void add_queues(const std::string& src, const std::string& dst) {
    for (const std::uint64_t bytes : {large_ / 256, large_ / 32})
      plan_.push_back(
          {fmt::format("{}>{} 8 x {} queued", src, dst, format_bytes(bytes)), std::vector<Copy>(8, {src, dst, bytes})});
    plan_.push_back(
        together(fmt::format("{}>{} on two streams", src, dst), std::vector<Copy>(2, {src, dst, large_ / 4})));
  }

  void add_two_way(const std::string& one, const std::string& other, std::uint64_t bytes) {
    plan_.push_back(together(fmt::format("{}<>{} {}", one, other, format_bytes(bytes)),
                             {{one, other, bytes}, {other, one, bytes}}));
  }

  /// Each stream copies there and back in turn, so that every copy waits for the other engine.
  void add_relay(const std::string& one, const std::string& other, std::uint64_t bytes) {
    Experiment relay{fmt::format("{}<>{} 24 x {} in relay", one, other, format_bytes(bytes))};
    for (std::uint32_t turn = 0; turn < 24; ++turn) {
      relay.copies.push_back({one, other, bytes, MemoryKind::Pinned, turn % 4});
      relay.copies.push_back({other, one, bytes, MemoryKind::Pinned, turn % 4});
    }
    plan_.push_back(std::move(relay));
  }

  void add_host_paths(const PlanDevice& device) {
    const std::string& name = device.node.name;
    for (const std::string& ram : input_.rams) {
      const bool near = ram == device.node.near;
      for (const auto& [src, dst] : {std::pair(ram, name), std::pair(name, ram)}) {
        add_curve(src, dst, near ? all_sizes(input_.largest) : few_sizes());
        if (near)
          add_queues(src, dst);
        if (near && !quick_)
          add_curve(src, dst, pageable_sizes(), MemoryKind::Pageable);
        if (near && !quick_)
          add_curve(src, dst, warm_sizes(), MemoryKind::WarmPageable);
        if (near && !quick_ && device.has_write_combined)
          add_curve(src, dst, all_sizes(large_), MemoryKind::WriteCombined);
      }
      add_two_way(ram, name, large_);
      if (near && !quick_) {
        add_two_way(name, ram, large_);
        add_two_way(ram, name, input_.largest); // Smaller downloads fit in the processor's cache, and disturb less.
        add_relay(ram, name, large_ / 64);
        add_relay(ram, name, large_ / 16);
      }
    }
    if (!quick_)
      add_curve(name, name, all_sizes(input_.largest));
  }

  /// Devices of two families have no pinned memory in common; simulation adds up their two hops.
  void add_peer_paths(const PlanDevice& device) {
    const std::string& src = device.node.name;
    bool first = !quick_;
    for (const PlanDevice* other : distinct_) {
      const std::string& dst = other->node.name;
      if (device.peers.contains(dst)) {
        add_curve(src, dst, few_sizes());
        if (std::exchange(first, false))
          add_queues(src, dst);
        if (other->peers.contains(src) && other > &device)
          add_two_way(src, dst, large_);
      } else if (other != &device && other->family == device.family) {
        for (const std::uint64_t bytes : {std::uint64_t{1}, large_}) {
          plan_.push_back(lone_copy({src, dst, bytes}));
          plan_.back().via = device.node.near;
        }
      }
    }
  }

  /// Each device copies with `ram`, or with its nearest if that is empty.
  void add_group(const DeviceGroup& group, const std::string& ram, bool both_ways = false) {
    std::vector<std::string> names;
    std::vector<std::string> key;
    std::vector<Copy> uploads;
    std::vector<Copy> downloads;
    for (const PlanDevice* device : group) {
      names.push_back(device->node.name);
      uploads.push_back({ram.empty() ? device->node.near : ram, names.back(), large_});
      downloads.push_back({names.back(), uploads.back().src, large_});
      key.push_back(uploads.back().src + names.back());
    }
    const std::string who = fmt::format("{}{}", fmt::join(names, "+"), ram.empty() ? "" : " with " + ram);
    if (group.size() > 1 && planned_groups_.insert(key).second) {
      plan_.push_back(together("uploads of " + who, uploads));
      plan_.push_back(together("downloads of " + who, downloads));
    }
    if (group.size() > 1 && both_ways) {
      uploads.insert(uploads.end(), downloads.begin(), downloads.end());
      plan_.push_back(together("uploads and downloads of " + who, uploads));
    }
  }

  /// Whatever the topology says may be shared is filled: each bridge, each RAM node, each way between two nodes.
  /// Devices that it does not tell apart, as in a virtual machine, are tried in pairs.
  void add_host_contention() {
    add_group(distinct_, "", !quick_);
    if (quick_)
      return;
    std::map<std::string, DeviceGroup> behind;
    std::map<std::string, DeviceGroup> beside;
    for (const PlanDevice* device : distinct_) {
      for (const std::string& bridge : device->node.bridges)
        behind[bridge].push_back(device);
      beside[device->node.near].push_back(device);
    }
    std::map<std::string, DeviceGroup> siblings;
    for (const PlanDevice* device : distinct_) {
      std::string parent = device->node.near;
      for (const std::string& bridge : device->node.bridges)
        if (behind[bridge].size() > 1)
          parent = bridge;
      for (const PlanDevice* other : siblings[parent])
        add_group({other, device}, "");
      siblings[parent].push_back(device);
    }
    for (const auto& [bridge, group] : behind)
      add_group(group, "");
    for (const std::string& ram : input_.rams) {
      for (const auto& [near, group] : beside)
        add_group(group, ram);
      add_group(distinct_, ram);
    }
  }

  /// Finds the width of a device's port, and whether copies with RAM use the same one.
  void add_peer_contention(const PlanDevice& device) {
    const std::string& name = device.node.name;
    std::vector<Copy> out;
    std::vector<Copy> in;
    for (const PlanDevice* other : distinct_) {
      if (device.peers.contains(other->node.name))
        out.push_back({name, other->node.name, large_});
      if (other->peers.contains(name))
        in.push_back({other->node.name, name, large_});
    }
    if (!out.empty())
      plan_.push_back(together(name + " to a peer and RAM", {out.front(), {name, device.node.near, large_}}));
    if (!in.empty())
      plan_.push_back(together(name + " from a peer and RAM", {in.front(), {device.node.near, name, large_}}));
    if (out.size() > 1)
      plan_.push_back(together(name + " to all its peers", out));
    if (in.size() > 1)
      plan_.push_back(together(name + " from all its peers", in));
  }

  const PlanInput& input_;
  bool quick_;
  std::uint64_t large_;
  DeviceGroup distinct_; ///< Without the GPUs that are seen a second time.
  std::set<std::vector<std::string>> planned_groups_;
  std::vector<Experiment> plan_;
};

} // namespace

std::string_view to_string(Effort effort) {
  return effort == Effort::Quick ? "quick" : effort == Effort::Full ? "full" : "default";
}

Experiment lone_copy(const Copy& copy) {
  return {fmt::format("{}>{} {}{}", copy.src, copy.dst, format_bytes(copy.bytes),
                      copy.memory == MemoryKind::Pinned ? "" : fmt::format(" {}", to_string(copy.memory))),
          {copy}};
}

Experiment together(std::string name, std::vector<Copy> copies) {
  for (std::uint32_t index = 0; index < copies.size(); ++index)
    copies[index].stream = index;
  return {std::move(name), std::move(copies)};
}

std::vector<Experiment> plan_experiments(const PlanInput& input) {
  return Planner(input).take();
}

} // namespace nodetwin

#include "calibrator/measure/findings.hpp"

#include "simplatform/base/statistics.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

namespace {

constexpr double noisy_spread = 0.2;
/// Packet headers cost a healthy link 10 to 35% of its rate; half the lanes or one generation less costs more.
constexpr double healthy_part_of_link = 0.5;

void add_device_problems(Warnings& problems, const MeasuredNode& device, const Measurements& measurements) {
  double best_Bps = 0;
  for (const Experiment& experiment : measurements.experiments)
    if (const Copy& copy = experiment.copies.front();
        experiment.copies.size() == 1 && copy.dst == device.name && host_kind(copy.src) == HostKind::Ram)
      best_Bps = std::max(best_Bps, static_cast<double>(copy.bytes) / experiment.ends.front().median_s);
  if (best_Bps < healthy_part_of_link * device.link_Bps)
    problems.push_back(fmt::format("uploads to {} reach {}, far under the {} of its PCIe link; check the slot, and "
                                   "whether another program uses the bus",
                                   device.name, format_bandwidth(best_Bps), format_bandwidth(device.link_Bps)));
  if (device.integrated && device.same_as.empty())
    problems.push_back(fmt::format("{} is integrated: its {} of memory are a part of RAM, and data that is on both "
                                   "takes RAM twice",
                                   device.name, format_bytes(device.memory_bytes)));
  if (std::ranges::find(measurements.nodes, device.near, &MeasuredNode::name)->cores.empty())
    problems.push_back(
        fmt::format("no usable core is beside {}, so its latencies are those from a far core", device.name));
}

std::vector<std::string> surplus(const Fingerprint& more, const Fingerprint& less) {
  std::vector<std::string> parts;
  for (const auto& [part, count] : more) {
    const std::uint64_t other = less.contains(part) ? less.at(part) : 0;
    if (count > other)
      parts.push_back(count - other == 1 && other == 0 ? part : fmt::format("{} x {}", count - other, part));
  }
  return parts;
}

} // namespace

Warnings find_problems(const Measurements& measurements, bool mask_is_restricted) {
  Warnings problems;
  std::vector<double> spreads;
  spreads.reserve(measurements.experiments.size());
  for (const Experiment& experiment : measurements.experiments)
    spreads.push_back(experiment.ends.back().spread());
  if (!spreads.empty() && quantile(spreads, 0.5) > noisy_spread)
    problems.push_back(
        fmt::format("the machine is noisy: a typical copy's time varies by {:.0f}%; calibrate again with "
                    "--force when it is idle",
                    100 * quantile(spreads, 0.5)));
  if (mask_is_restricted)
    problems.push_back(fmt::format("the CPU mask is restricted to {}, and the platform has only those cores",
                                   measurements.provenance.cpu_mask));
  for (const MeasuredNode& node : measurements.nodes)
    if (is_device(host_kind(node.name)))
      add_device_problems(problems, node, measurements);
  return problems;
}

HardwareChanges compare_hardware(const Fingerprint& calibrated, const Fingerprint& now) {
  return {surplus(now, calibrated), surplus(calibrated, now)};
}

Warnings find_renamed(const std::vector<MeasuredNode>& calibrated, const std::vector<MeasuredNode>& now) {
  Warnings renamed;
  for (const MeasuredNode& node : now) {
    const auto is_it = [&](const MeasuredNode& old) {
      return old.pci == node.pci && host_kind(old.name) == host_kind(node.name);
    };
    const auto found = std::ranges::find_if(calibrated, is_it);
    if (!node.pci.empty() && found != calibrated.end() &&
        std::ranges::none_of(calibrated, [&](const MeasuredNode& old) { return is_it(old) && old.name == node.name; }))
      renamed.push_back(
          fmt::format("the device at {} is {} here, and {} in the platform", node.pci, node.name, found->name));
  }
  return renamed;
}

} // namespace nodetwin

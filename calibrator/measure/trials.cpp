#include "calibrator/measure/plan.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

namespace nodetwin {

namespace {

/// Sizes are parts of this, or of less on a small device.
std::uint64_t trial_unit(const PlanInput& input) {
  return std::min(input.largest, 32 * MiB);
}

std::uint64_t part_of(std::uint64_t bytes, double part) {
  return std::max<std::uint64_t>(256, static_cast<std::uint64_t>(static_cast<double>(bytes) * part) / 256 * 256);
}

void add_lone_trials(std::vector<Experiment>& trials, const PlanInput& input, const PlanDevice& device) {
  const MeasuredNode& node = device.node;
  std::vector<std::uint64_t> sizes{700, 10'000};
  for (const double part : {0.0013, 0.0093, 0.04, 0.16, 0.66})
    sizes.push_back(part_of(trial_unit(input), part));
  if (input.largest > trial_unit(input))
    sizes.push_back(part_of(input.largest, 0.8));
  for (const MemoryKind memory : memory_kinds) {
    const bool combined = memory == MemoryKind::WriteCombined;
    if ((memory != MemoryKind::Pinned && input.effort == Effort::Quick) || (combined && !device.has_write_combined))
      continue;
    const std::uint64_t most_bytes = memory == MemoryKind::WarmPageable ? trial_unit(input) / 4
                                     : combined                         ? trial_unit(input)
                                                                        : input.largest;
    for (const std::uint64_t bytes : sizes)
      if (bytes <= most_bytes) {
        trials.push_back(lone_copy({node.near, node.name, bytes, memory}));
        trials.push_back(lone_copy({node.name, node.near, bytes, memory}));
      }
  }
  if (!device.peers.empty())
    trials.push_back(lone_copy({node.name, *device.peers.rbegin(), part_of(trial_unit(input), 0.66)}));
}

void add_pair_trials(std::vector<Experiment>& trials, const PlanInput& input, const MeasuredNode& node) {
  for (const auto& [first_part, second_part] : {std::pair(0.9, 0.3), std::pair(0.2, 0.7)})
    for (const auto& [first_up, second_up] : {std::pair(true, false), {false, true}, {true, true}, {false, false}}) {
      const auto copy = [&](bool up, double part) {
        return Copy{up ? node.near : node.name, up ? node.name : node.near, part_of(trial_unit(input), part)};
      };
      const Copy first = copy(first_up, first_part);
      const Copy second = copy(second_up, second_part);
      trials.push_back(together(lone_copy(first).name + " with " + lone_copy(second).name, {first, second}));
    }
}

/// Each stream belongs to one device. The generator's own output is used, since distributions differ between libraries.
Experiment random_mix(const PlanInput& input, const std::vector<const PlanDevice*>& devices, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<const PlanDevice*> streams(2 + random() % (1 + 2 * std::min<std::size_t>(devices.size(), 3)));
  for (const PlanDevice*& device : streams)
    device = devices[random() % devices.size()];
  Experiment mix{fmt::format("mix {} on {} streams", seed, streams.size())};
  for (std::size_t index = 0; index < 2 * streams.size(); ++index) {
    const auto stream = static_cast<std::uint32_t>(index < streams.size() ? index : random() % streams.size());
    const PlanDevice& device = *streams[stream];
    const std::uint64_t bytes = part_of(trial_unit(input), std::exp2(-static_cast<double>(random() % 300) / 100 - 0.5));
    Copy copy{device.node.name, device.node.near, bytes, MemoryKind::Pinned, stream};
    const std::size_t way = random() % (device.peers.empty() ? 2 : 3);
    if (way == 0)
      std::swap(copy.src, copy.dst);
    if (way == 2)
      copy.dst = *std::next(device.peers.begin(), static_cast<std::ptrdiff_t>(random() % device.peers.size()));
    mix.copies.push_back(std::move(copy));
  }
  return mix;
}

} // namespace

std::vector<Experiment> plan_trials(const PlanInput& input) {
  std::vector<Experiment> trials;
  std::vector<const PlanDevice*> distinct;
  for (const PlanDevice& device : input.devices) {
    add_lone_trials(trials, input, device);
    add_pair_trials(trials, input, device.node);
    if (device.node.same_as.empty())
      distinct.push_back(&device);
  }
  for (std::size_t ram = 1; ram < input.rams.size(); ++ram)
    trials.push_back(lone_copy({input.rams[ram], input.rams.front(), part_of(trial_unit(input), 0.66)}));
  const std::uint32_t mixes = input.effort == Effort::Quick ? 2 : input.effort == Effort::Full ? 16 : 8;
  for (std::uint32_t seed = 1; seed <= mixes && !distinct.empty(); ++seed)
    trials.push_back(random_mix(input, distinct, seed));
  return trials;
}

} // namespace nodetwin

#include "calibrator/measure/pingpong.hpp"

#include "calibrator/measure/bench.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

namespace {

constexpr std::uint64_t largest_pingpong = 256 * MiB;
/// A device that was idle needs about this long to raise its clocks.
constexpr double pingpong_warm_up_s = 0.05;

/// One copy, or two through RAM.
std::vector<Copy> pingpong_hops(Machine& machine, const Copy& copy, bool peer_access) {
  Device* source = machine.device(copy.src);
  Device* target = machine.device(copy.dst);
  if (source == nullptr || target == nullptr || source == target || (peer_access && source->enable_peer(*target)))
    return {copy};
  return {{copy.src, source->node.near, copy.bytes, copy.memory},
          {source->node.near, copy.dst, copy.bytes, copy.memory}};
}

} // namespace

double measure_pingpong(Machine& machine, const Copy& there, std::uint64_t iterations, bool peer_access,
                        Warnings& warnings) {
  if (there.bytes > largest_pingpong)
    throw InputError({"--size"}, "past the limit of " + format_bytes(largest_pingpong));
  std::vector<Experiment> hops;
  for (const Copy& way : {there, Copy{there.dst, there.src, there.bytes, there.memory}})
    for (const Copy& hop : pingpong_hops(machine, way, peer_access))
      hops.push_back({"", {hop}});
  Bench bench(machine, hops);
  bench.verify(hops);
  std::ranges::move(bench.placement_problems(), std::back_inserter(warnings));

  struct Leg {
    Stream* stream;
    Place dst;
    Place src;
  };
  std::vector<Leg> legs;
  for (const Experiment& hop : hops) {
    const Copy& copy = hop.copies.front();
    // What arrives is what leaves next, so both ends use the memory that copies leave from.
    legs.push_back({&bench.stream(driver_of(machine, copy), 0),
                    bench.memory({copy.dst, copy.src, copy.bytes, copy.memory}, Role::Source),
                    bench.memory(copy, Role::Source)});
  }
  const auto round_trip = [&] {
    for (const Leg& leg : legs) {
      leg.stream->copy(leg.dst, leg.src, there.bytes);
      leg.stream->wait();
    }
  };
  bench.binding().move_to(bench.home(hops.front().copies.front()));
  System& system = machine.system();
  for (const double begun = system.now(); system.now() < begun + pingpong_warm_up_s;)
    round_trip();
  const double start = system.now();
  for (std::uint64_t iteration = 0; iteration < iterations; ++iteration)
    round_trip();
  return system.now() - start;
}

} // namespace nodetwin

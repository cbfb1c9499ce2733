#pragma once

#include "calibrator/machine/machine.hpp"

namespace nodetwin {

/// The time for one buffer to go from `there.src` to `there.dst` and back `iterations` times, after a warm-up.
/// Each copy is waited for.
double measure_pingpong(Machine& machine, const Copy& there, std::uint64_t iterations, bool peer_access,
                        Warnings& warnings);

} // namespace nodetwin

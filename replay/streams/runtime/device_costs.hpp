#pragma once

#include "simplatform/model/paths.hpp"

namespace nodetwin {

/// The host's call costs, with an estimate for each that the platform lacks.
CallCosts call_costs_of(const Host& device);
inline bool has_measured_calls(const Host& device) {
  return device.calls.launch_call_s > 0;
}

/// The time of a copy within one device, as queued work; nothing if the platform has no figure for it.
std::optional<double> inner_copy_seconds(const Paths& paths, NodeId node, std::uint64_t bytes);

} // namespace nodetwin

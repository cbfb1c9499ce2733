#pragma once

#include "simplatform/model/calibration.hpp"

/// The steps by which importers put a platform together.
namespace nodetwin {

/// Stands in where a source gives no latency: a usual figure for a GPU copy with its wait.
inline constexpr double estimated_latency_s = 10e-6;

/// MAIN and RAM.
Platform bare_platform();

/// For a source that does not count the cores: one to drive each device, and one more.
std::size_t estimated_cores(std::size_t devices, Warnings& warnings);

void add_core_hosts(Platform& platform, std::size_t cores);

/// Adds the link "SRC-DST" with the figures of `own`, and a route over it and then over `shared`.
void add_copy_route(Platform& platform, const std::string& src, const std::string& dst, Link own,
                    std::vector<std::string> shared);

/// Checks the platform, and derives its matrices and affinity.
Calibration derived_calibration(Platform platform, Origin origin);

} // namespace nodetwin

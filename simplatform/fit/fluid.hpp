#pragma once

#include <cstddef>
#include <optional>
#include <vector>

/// Max-min sharing among a handful of copies. The fit inverts it to find capacities, on machines without SimGrid;
/// simulation never uses it.
namespace nodetwin {

struct FluidFlow {
  double start_s = 0;
  double bytes = 0;
  double alone_Bps = 0;
  double duplex = 1; ///< Scales alone_Bps while the flow `opposite` runs.
  std::optional<std::size_t> opposite{};
};

struct FluidLink {
  double capacity_Bps = 0;
  std::vector<std::size_t> flows{};
};

/// The rate of each flow while they all run. A flow whose limit is 0 takes no part.
std::vector<double> max_min_rates(std::vector<double> limits, const std::vector<FluidLink>& links);

/// When each flow ends.
std::vector<double> fluid_ends(const std::vector<FluidFlow>& flows, const std::vector<FluidLink>& links);

} // namespace nodetwin

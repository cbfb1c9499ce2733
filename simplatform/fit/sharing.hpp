#pragma once

#include "simplatform/fit/path_links.hpp"

#include <set>

/// The second half of the fit: which paths slow each other, and the capacity that they share.
namespace nodetwin {

struct Bottleneck {
  /// Which copies cross it.
  enum class Traffic : std::uint8_t { Uploads, Downloads, IntoDevice, OutOfDevice, Mixed };

  Traffic traffic = Traffic::Mixed;
  std::set<PathEnds> paths{};
  double capacity_Bps = 0;
  std::optional<std::size_t>
      opposite{}; ///< While that bottleneck carries bytes, this one has `duplex` of its capacity.
  double duplex = 1;
};

/// The fewest bottlenecks that explain the experiments with several paths. None slows a lone copy.
std::vector<Bottleneck> find_bottlenecks(const Measurements& measurements, const PathLinks& links);

} // namespace nodetwin

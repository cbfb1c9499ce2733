#include "simplatform/fit/shared_duplex.hpp"

#include <algorithm>
#include <set>

namespace nodetwin {

namespace {

/// The least that a platform's link may have.
constexpr double least_link_duplex = 1e-3;

/// The uploads of a contest, or its downloads.
struct OneWay {
  Bottleneck::Traffic traffic = Bottleneck::Traffic::Mixed;
  std::set<PathEnds> paths{};
  double lone_sum_Bps = 0;
  double measured_Bps = 0;
  double best_two_way_Bps = 0; ///< Of one device, while the others are idle.
};

std::size_t bottleneck_for(const OneWay& way, std::vector<Bottleneck>& bottlenecks) {
  const auto known = std::ranges::find(bottlenecks, way.paths, &Bottleneck::paths);
  if (known != bottlenecks.end())
    return static_cast<std::size_t>(known - bottlenecks.begin());
  bottlenecks.push_back({way.traffic, way.paths, way.lone_sum_Bps});
  return bottlenecks.size() - 1;
}

void narrow_to(const OneWay& way, Bottleneck& bottleneck, std::size_t opposite) {
  const double narrowed_Bps = std::max(way.measured_Bps, way.best_two_way_Bps);
  bottleneck.opposite = opposite;
  bottleneck.duplex = std::clamp(narrowed_Bps / bottleneck.capacity_Bps, least_link_duplex, 1.0);
}

} // namespace

void add_shared_duplex(std::vector<Bottleneck>& bottlenecks, const Contest& contest, const PathTable& paths) {
  OneWay uploads{Bottleneck::Traffic::Uploads};
  OneWay downloads{Bottleneck::Traffic::Downloads};
  for (std::size_t flow = 0; flow < contest.paths.size(); ++flow) {
    const PathTable::Entry& path = paths[contest.paths[flow]];
    if (!path.is_upload() && !path.is_download())
      return;
    OneWay& way = path.is_upload() ? uploads : downloads;
    way.paths.insert(*path.ends);
    way.lone_sum_Bps += path.link->bandwidth_Bps;
    way.measured_Bps += contest.sustained_Bps[flow];
    way.best_two_way_Bps = std::max(way.best_two_way_Bps, path.link->bandwidth_Bps * path.link->duplex);
  }
  if (uploads.paths.size() < 2 || downloads.paths.size() < 2)
    return;
  const std::size_t up = bottleneck_for(uploads, bottlenecks);
  const std::size_t down = bottleneck_for(downloads, bottlenecks);
  narrow_to(uploads, bottlenecks[up], down);
  narrow_to(downloads, bottlenecks[down], up);
}

} // namespace nodetwin

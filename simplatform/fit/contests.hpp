#pragma once

#include "simplatform/fit/fluid.hpp"
#include "simplatform/fit/path_links.hpp"

/// The experiments from which sharing is inferred, with their paths by number.
namespace nodetwin {

/// A slowdown under this, or under the experiment's own uncertainty, is no evidence of sharing.
inline constexpr double least_slowdown = 0.025;

/// An index into a PathTable.
using PathIndex = std::size_t;

/// The paths, numbered in the order of their ends. It points into `links`.
class PathTable {
public:
  struct Entry {
    const PathEnds* ends = nullptr;
    const Link* link = nullptr;
    bool from_ram = false;
    bool to_ram = false;

    bool is_upload() const { return from_ram && !to_ram; }
    bool is_download() const { return to_ram && !from_ram; }
  };

  explicit PathTable(const PathLinks& links);

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](PathIndex path) const { return entries_[path]; }
  std::optional<PathIndex> find(const PathEnds& ends) const;

private:
  std::vector<Entry> entries_;
};

/// An experiment with one copy on each of several paths.
struct Contest {
  std::vector<PathIndex> paths{};
  std::vector<FluidFlow> flows{};
  /// What each copy certainly put through its links: its steady rate, or its bytes over the time to the last end.
  std::vector<double> sustained_Bps{};
  bool is_steady = false;
  double ends_s = 0; ///< The sum of the measured ends, unless it is steady.
  double total_Bps = 0;
  double tolerance = least_slowdown;

  /// Real time over modelled time: above 1, the model lacks a bottleneck; below 1, it has one too many.
  double slowdown(const std::vector<FluidLink>& crossed) const;
};

/// From the smallest and slowest up.
std::vector<Contest> contests_of(const Measurements& measurements, const PathTable& paths);

} // namespace nodetwin

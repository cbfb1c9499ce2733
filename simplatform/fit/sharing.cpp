#include "simplatform/fit/sharing.hpp"

#include "simplatform/base/statistics.hpp"
#include "simplatform/fit/contests.hpp"
#include "simplatform/fit/shared_duplex.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace nodetwin {

namespace {

using Traffic = Bottleneck::Traffic;

/// Two capacities this close may be one link, seen twice.
constexpr double same_capacity = 1.06;

/// A bottleneck during the search. One that was merged into another has no paths.
struct Suspect {
  Traffic traffic = Traffic::Mixed;
  std::set<PathIndex> paths{};
  double capacity_Bps = 0;
};

/// Takes the contests from the smallest and slowest up. One that the model does not explain adds a bottleneck on its
/// paths, which is then merged and widened as far as no contest objects. Contests and bottlenecks find each other
/// through their paths, so a step costs what it touches, whatever the size of the machine.
class BottleneckSearch {
public:
  BottleneckSearch(const Measurements& measurements, const PathLinks& links)
      : paths_(links), contests_(contests_of(measurements, paths_)), contests_on_(paths_.size()),
        found_on_(paths_.size()) {
    for (std::size_t contest = 0; contest < contests_.size(); ++contest)
      for (const PathIndex path : contests_[contest].paths)
        contests_on_[path].push_back(contest);
    for (const MeasuredNode& node : measurements.nodes)
      if (host_kind(node.name) == HostKind::Ram)
        rams_.push_back(node.name);
  }

  std::vector<Bottleneck> run() && {
    for (const Contest& contest : contests_)
      if (is_unexplained(contest, crossed(contest))) {
        const std::size_t added = add(contest.paths);
        found_[added].capacity_Bps = solve(contest, added);
        merge_alike_into(added);
        widen_to_all_ram(added);
      }
    for (std::size_t index = 0; index < found_.size(); ++index)
      if (!found_[index].paths.empty()) {
        refine(index);
        raise_to_observed(found_[index]);
        widen_to_peers(index);
      }
    std::vector<Bottleneck> bottlenecks;
    for (const Suspect& suspect : found_)
      if (!suspect.paths.empty())
        bottlenecks.push_back({suspect.traffic, ends_of(suspect.paths), suspect.capacity_Bps});
    for (const Contest& contest : contests_)
      if (contest.is_steady && is_unexplained(contest, crossed(contest)))
        add_shared_duplex(bottlenecks, contest, paths_);
    return bottlenecks;
  }

private:
  static bool is_unexplained(const Contest& contest, const std::vector<FluidLink>& links) {
    return contest.slowdown(links) > 1 + contest.tolerance;
  }

  std::set<PathEnds> ends_of(const std::set<PathIndex>& paths) const {
    std::set<PathEnds> ends;
    for (const PathIndex path : paths)
      ends.insert(*paths_[path].ends);
    return ends;
  }

  Traffic traffic_of(const std::vector<PathIndex>& paths) const {
    const auto all = [&](auto holds) {
      return std::ranges::all_of(paths, [&](PathIndex path) { return holds(paths_[path]); });
    };
    const PathEnds& first = *paths_[paths.front()].ends;
    if (all([](const PathTable::Entry& path) { return path.is_upload(); }))
      return Traffic::Uploads;
    if (all([](const PathTable::Entry& path) { return path.is_download(); }))
      return Traffic::Downloads;
    if (all([&](const PathTable::Entry& path) { return path.ends->second == first.second; }))
      return Traffic::IntoDevice;
    if (all([&](const PathTable::Entry& path) { return path.ends->first == first.first; }))
      return Traffic::OutOfDevice;
    return Traffic::Mixed;
  }

  double fastest_lone_Bps(const Suspect& suspect) const {
    double fastest = 0;
    for (const PathIndex path : suspect.paths)
      fastest = std::max(fastest, paths_[path].link->bandwidth_Bps);
    return fastest;
  }

  /// The bottlenecks that two or more of the contest's copies cross.
  std::vector<FluidLink> crossed(const Contest& contest, std::optional<std::size_t> except = std::nullopt) const {
    std::map<std::size_t, std::vector<std::size_t>> flows;
    for (std::size_t flow = 0; flow < contest.paths.size(); ++flow)
      for (const std::size_t index : found_on_[contest.paths[flow]])
        flows[index].push_back(flow);
    std::vector<FluidLink> links;
    for (auto& [index, sharers] : flows)
      if (sharers.size() > 1 && index != except)
        links.push_back({found_[index].capacity_Bps, std::move(sharers)});
    return links;
  }

  /// The same with `stand_in`, as the last link, in the place of one bottleneck.
  std::vector<FluidLink> crossed_with(const Contest& contest, std::size_t index, const Suspect& stand_in) const {
    std::vector<FluidLink> links = crossed(contest, index);
    links.push_back({stand_in.capacity_Bps, flows_through(contest, stand_in)});
    return links;
  }

  static std::vector<std::size_t> flows_through(const Contest& contest, const Suspect& suspect) {
    std::vector<std::size_t> flows;
    for (std::size_t flow = 0; flow < contest.paths.size(); ++flow)
      if (suspect.paths.contains(contest.paths[flow]))
        flows.push_back(flow);
    return flows;
  }

  /// The contests that have two or more copies on its paths.
  std::vector<const Contest*> contests_in(const Suspect& suspect) const {
    std::map<std::size_t, std::size_t> copies;
    for (const PathIndex path : suspect.paths)
      for (const std::size_t contest : contests_on_[path])
        ++copies[contest];
    std::vector<const Contest*> contests;
    for (const auto& [contest, count] : copies)
      if (count > 1)
        contests.push_back(&contests_[contest]);
    return contests;
  }

  void replace(std::size_t index, Suspect suspect) {
    for (const PathIndex path : found_[index].paths)
      found_on_[path].erase(index);
    for (const PathIndex path : suspect.paths)
      found_on_[path].insert(index);
    found_[index] = std::move(suspect);
  }

  std::size_t add(const std::vector<PathIndex>& paths) {
    found_.emplace_back();
    replace(found_.size() - 1, {traffic_of(paths), {paths.begin(), paths.end()}});
    return found_.size() - 1;
  }

  /// The capacity of one bottleneck with which the model matches the contest.
  double solve(const Contest& contest, std::size_t index) const {
    double low = fastest_lone_Bps(found_[index]);
    if (contest.is_steady)
      return std::max(low, contest.total_Bps);
    std::vector<FluidLink> links = crossed_with(contest, index, found_[index]);
    double high = low * static_cast<double>(contest.paths.size());
    while (high > low * 1.0001) {
      links.back().capacity_Bps = std::sqrt(low * high);
      (contest.slowdown(links) > 1 ? high : low) = links.back().capacity_Bps;
    }
    return high;
  }

  /// Adds paths to a bottleneck, unless a lone copy or a contest was faster than that allows.
  bool widen(std::size_t index, const std::set<PathIndex>& paths) {
    Suspect wider = found_[index];
    wider.paths.insert(paths.begin(), paths.end());
    if (fastest_lone_Bps(wider) > wider.capacity_Bps * same_capacity)
      return false;
    wider.capacity_Bps = std::max(wider.capacity_Bps, fastest_lone_Bps(wider));
    for (const Contest* contest : contests_in(wider)) {
      const double ratio = contest->slowdown(crossed_with(*contest, index, wider));
      if (ratio < 1 / same_capacity - contest->tolerance && ratio < contest->slowdown(crossed(*contest)) - 0.01)
        return false;
    }
    replace(index, std::move(wider));
    return true;
  }

  void merge_alike_into(std::size_t last) {
    for (std::size_t index = last; index-- > 0;) {
      const Suspect& other = found_[index];
      const Suspect& kept = found_[last];
      const bool alike =
          other.traffic == kept.traffic && kept.traffic != Traffic::Mixed &&
          std::abs(std::log(other.capacity_Bps / kept.capacity_Bps)) < std::log(same_capacity) &&
          std::ranges::any_of(kept.paths, [&](PathIndex path) { return found_on_[path].contains(index); });
      if (alike && widen(last, other.paths))
        replace(index, {});
    }
  }

  /// A PCI link carries a device's copies whichever RAM node they touch; a memory bus does not.
  void widen_to_all_ram(std::size_t index) {
    std::set<PathIndex> more;
    for (const PathIndex known : found_[index].paths) {
      const PathTable::Entry& path = paths_[known];
      if (!path.is_upload() && !path.is_download())
        continue;
      for (const std::string& ram : rams_) {
        const std::optional<PathIndex> other =
            paths_.find(path.is_upload() ? PathEnds{ram, path.ends->second} : PathEnds{path.ends->first, ram});
        if (other && !found_[index].paths.contains(*other))
          more.insert(*other);
      }
    }
    if (!more.empty())
      widen(index, more);
  }

  /// Peer copies that enter or leave a group of devices over PCI cross its uplink too. Faster ones go by NVLink.
  void widen_to_peers(std::size_t index) {
    const Suspect& known = found_[index];
    if (known.traffic != Traffic::Uploads && known.traffic != Traffic::Downloads)
      return;
    const bool inward = known.traffic == Traffic::Uploads;
    const double pci_Bps = 1.25 * fastest_lone_Bps(known);
    std::set<std::string> group;
    for (const auto& [src, dst] : ends_of(known.paths))
      group.insert(inward ? dst : src);
    std::set<PathIndex> more;
    for (PathIndex id = 0; id < paths_.size(); ++id) {
      const auto& [ends, link, from_ram, to_ram] = paths_[id];
      const std::string& inner = inward ? ends->second : ends->first;
      const std::string& outer = inward ? ends->first : ends->second;
      const bool outer_is_ram = inward ? from_ram : to_ram;
      if (!group.contains(inner))
        continue;
      if (outer_is_ram && !known.paths.contains(id))
        return; // It belongs to one RAM node, not to the group.
      if (!outer_is_ram && !group.contains(outer) && link->copies.via.empty() && link->bandwidth_Bps < pci_Bps)
        more.insert(id);
    }
    if (!more.empty())
      widen(index, more);
  }

  /// Replaces a capacity that one contest gave by the median over all the contests that it limits.
  void refine(std::size_t index) {
    std::vector<double> capacities;
    for (const Contest* contest : contests_in(found_[index])) {
      const bool is_inside = flows_through(*contest, found_[index]).size() == contest->paths.size();
      if (is_inside && is_unexplained(*contest, crossed(*contest, index)))
        capacities.push_back(solve(*contest, index));
    }
    if (!capacities.empty())
      found_[index].capacity_Bps = quantile(capacities, 0.5);
  }

  /// A link that shares unevenly looks narrower than it is. It is as wide as what some contest pushed through it.
  void raise_to_observed(Suspect& suspect) const {
    for (const Contest* contest : contests_in(suspect)) {
      double pushed_Bps = 0;
      for (const std::size_t flow : flows_through(*contest, suspect))
        pushed_Bps += contest->sustained_Bps[flow];
      const double noise = contest->is_steady ? 0 : contest->tolerance;
      if (pushed_Bps > suspect.capacity_Bps * (1 + noise))
        suspect.capacity_Bps = pushed_Bps;
    }
  }

  PathTable paths_;
  std::vector<Contest> contests_;
  std::vector<std::string> rams_;
  std::vector<Suspect> found_;
  std::vector<std::vector<std::size_t>> contests_on_; ///< By path.
  std::vector<std::set<std::size_t>> found_on_;       ///< By path.
};

} // namespace

std::vector<Bottleneck> find_bottlenecks(const Measurements& measurements, const PathLinks& links) {
  return BottleneckSearch(measurements, links).run();
}

} // namespace nodetwin

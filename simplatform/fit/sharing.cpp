#include "simplatform/fit/sharing.hpp"

#include "simplatform/base/statistics.hpp"
#include "simplatform/fit/fluid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nodetwin {

namespace {

using Traffic = Bottleneck::Traffic;

/// A slowdown under this, or under the experiment's own uncertainty, is no evidence of sharing.
constexpr double least_slowdown = 0.025;
/// Two capacities this close may be one link, seen twice.
constexpr double same_capacity = 1.06;

/// An experiment with one copy on each of several paths.
struct Contest {
  std::vector<PathEnds> paths;
  std::vector<FluidFlow> flows;
  double last_end_s = 0;
  double ends_s = 0; ///< The sum of the measured ends.
  double total_Bps = 0;
  double tolerance = least_slowdown;
};

bool in_ram(const std::string& node) {
  return host_kind(node) == HostKind::Ram;
}

std::optional<Contest> to_contest(const Experiment& experiment, const PathLinks& links) {
  if (experiment.copies.size() < 2 || is_two_way(experiment))
    return std::nullopt;
  Contest contest;
  std::vector<double> uncertainties;
  for (std::size_t index = 0; index < experiment.copies.size(); ++index) {
    const Copy& copy = experiment.copies[index];
    const Timing& end = experiment.ends.at(index);
    const PathEnds ends{copy.src, copy.dst};
    if (end.median_s <= 0 || copy.bytes == 0 || std::ranges::count(contest.paths, ends) > 0)
      return std::nullopt;
    const Link& link = links.at(ends);
    const auto bytes = static_cast<double>(copy.bytes);
    const double alone_s = lone_seconds(link, copy);
    const double waiting_s = std::min(link.latency_s, 0.9 * alone_s);
    contest.paths.push_back(ends);
    contest.flows.push_back({waiting_s + (experiment.issues_s.empty() ? 0 : experiment.issues_s.at(index)), bytes,
                             bytes / (alone_s - waiting_s), link.duplex});
    contest.last_end_s = std::max(contest.last_end_s, end.median_s);
    contest.ends_s += end.median_s;
    contest.total_Bps += bytes / end.median_s;
    uncertainties.push_back(end.spread() / std::sqrt(std::max(1.0, static_cast<double>(end.samples))));
  }
  contest.tolerance = std::max(least_slowdown, 2 * quantile(uncertainties, 0.5));
  for (std::size_t flow = 0; flow < contest.paths.size(); ++flow) {
    const auto reverse =
        std::ranges::find(contest.paths, PathEnds{contest.paths[flow].second, contest.paths[flow].first});
    if (reverse != contest.paths.end())
      contest.flows[flow].opposite = static_cast<std::size_t>(reverse - contest.paths.begin());
  }
  return contest;
}

Traffic traffic_of(const std::vector<PathEnds>& paths) {
  const auto all = [&](auto holds) { return std::ranges::all_of(paths, holds); };
  if (all([](const PathEnds& ends) { return in_ram(ends.first) && !in_ram(ends.second); }))
    return Traffic::Uploads;
  if (all([](const PathEnds& ends) { return !in_ram(ends.first) && in_ram(ends.second); }))
    return Traffic::Downloads;
  if (all([&](const PathEnds& ends) { return ends.second == paths.front().second; }))
    return Traffic::IntoDevice;
  if (all([&](const PathEnds& ends) { return ends.first == paths.front().first; }))
    return Traffic::OutOfDevice;
  return Traffic::Mixed;
}

/// Real time over modelled time: above 1, the model lacks a bottleneck; below 1, it has one too many.
double slowdown(const Contest& contest, const std::vector<Bottleneck>& bottlenecks) {
  std::vector<FluidLink> crossed;
  for (const Bottleneck& bottleneck : bottlenecks) {
    FluidLink link{bottleneck.capacity_Bps};
    for (std::size_t flow = 0; flow < contest.paths.size(); ++flow)
      if (bottleneck.paths.contains(contest.paths[flow]))
        link.flows.push_back(flow);
    if (link.flows.size() > 1)
      crossed.push_back(std::move(link));
  }
  const std::vector<double> ends = fluid_ends(contest.flows, crossed);
  return contest.ends_s / std::accumulate(ends.begin(), ends.end(), 0.0);
}

/// Takes the contests from the smallest and slowest up. One that the model does not explain adds a bottleneck on its
/// paths, which is then merged and widened as far as no contest objects.
class BottleneckSearch {
public:
  BottleneckSearch(const Measurements& measurements, const PathLinks& links) : links_(links) {
    for (const Experiment& experiment : measurements.experiments)
      if (std::optional<Contest> contest = to_contest(experiment, links))
        contests_.push_back(*std::move(contest));
    std::ranges::stable_sort(contests_, {},
                             [](const Contest& contest) { return std::pair(contest.paths.size(), contest.total_Bps); });
    for (const Contest& contest : contests_)
      if (slowdown(contest, found_) > 1 + contest.tolerance) {
        add(contest);
        merge_last();
        widen_last_to_all_ram();
      }
    for (std::size_t index = 0; index < found_.size(); ++index) {
      refine(index);
      raise_to_observed(found_[index]);
      widen_to_peers(index);
    }
  }

  std::vector<Bottleneck> take() { return std::move(found_); }

private:
  double fastest_lone_Bps(const Bottleneck& bottleneck) const {
    double fastest = 0;
    for (const PathEnds& ends : bottleneck.paths)
      fastest = std::max(fastest, links_.at(ends).bandwidth_Bps);
    return fastest;
  }

  /// The capacity of one bottleneck with which the model matches the contest.
  double solve(const Contest& contest, std::size_t index) const {
    std::vector<Bottleneck> model = found_;
    double low = fastest_lone_Bps(model[index]);
    double high = low * static_cast<double>(contest.paths.size());
    while (high > low * 1.0001) {
      model[index].capacity_Bps = std::sqrt(low * high);
      (slowdown(contest, model) > 1 ? high : low) = model[index].capacity_Bps;
    }
    return high;
  }

  void add(const Contest& contest) {
    found_.push_back({traffic_of(contest.paths), {contest.paths.begin(), contest.paths.end()}});
    found_.back().capacity_Bps = solve(contest, found_.size() - 1);
  }

  static bool meets(const Contest& contest, const Bottleneck& bottleneck) {
    return std::ranges::count_if(contest.paths, [&](const PathEnds& ends) { return bottleneck.paths.contains(ends); }) >
           1;
  }

  /// Adds paths to a bottleneck, unless a lone copy or a contest was faster than that allows.
  bool widen(std::size_t index, const std::set<PathEnds>& paths) {
    std::vector<Bottleneck> model = found_;
    Bottleneck& wider = model[index];
    wider.paths.insert(paths.begin(), paths.end());
    if (fastest_lone_Bps(wider) > wider.capacity_Bps * same_capacity)
      return false;
    wider.capacity_Bps = std::max(wider.capacity_Bps, fastest_lone_Bps(wider));
    for (const Contest& contest : contests_)
      if (meets(contest, wider)) {
        const double ratio = slowdown(contest, model);
        if (ratio < 1 / same_capacity - contest.tolerance && ratio < slowdown(contest, found_) - 0.01)
          return false;
      }
    found_ = std::move(model);
    return true;
  }

  void merge_last() {
    for (std::size_t index = found_.size() - 1; index-- > 0;) {
      const Bottleneck other = found_[index];
      const Bottleneck& last = found_.back();
      const bool alike =
          other.traffic == last.traffic && last.traffic != Traffic::Mixed &&
          std::abs(std::log(other.capacity_Bps / last.capacity_Bps)) < std::log(same_capacity) &&
          std::ranges::any_of(other.paths, [&](const PathEnds& ends) { return last.paths.contains(ends); });
      if (alike && widen(found_.size() - 1, other.paths))
        found_.erase(found_.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }

  /// A PCI link carries a device's copies whichever RAM node they touch; a memory bus does not.
  void widen_last_to_all_ram() {
    std::set<PathEnds> more;
    for (const PathEnds& known : found_.back().paths)
      for (const auto& [ends, link] : links_)
        if (in_ram(known.first) != in_ram(known.second) && !found_.back().paths.contains(ends) &&
            (in_ram(known.first) ? in_ram(ends.first) && ends.second == known.second
                                 : in_ram(ends.second) && ends.first == known.first))
          more.insert(ends);
    if (!more.empty())
      widen(found_.size() - 1, more);
  }

  /// Peer copies that enter or leave a group of devices over PCI cross its uplink too. Faster ones go by NVLink.
  void widen_to_peers(std::size_t index) {
    const Bottleneck known = found_[index];
    if (known.traffic != Traffic::Uploads && known.traffic != Traffic::Downloads)
      return;
    const bool inward = known.traffic == Traffic::Uploads;
    const double pci_Bps = 1.25 * fastest_lone_Bps(known);
    std::set<std::string> group;
    for (const auto& [src, dst] : known.paths)
      group.insert(inward ? dst : src);
    std::set<PathEnds> more;
    for (const auto& [ends, link] : links_) {
      const auto& [inner, outer] = inward ? std::tie(ends.second, ends.first) : std::tie(ends.first, ends.second);
      if (!group.contains(inner))
        continue;
      if (in_ram(outer) && !known.paths.contains(ends))
        return; // It belongs to one RAM node, not to the group.
      if (!in_ram(outer) && !group.contains(outer) && link.copies.via.empty() && link.bandwidth_Bps < pci_Bps)
        more.insert(ends);
    }
    if (!more.empty())
      widen(index, more);
  }

  /// Replaces a capacity that one contest gave by the median over all the contests that it limits.
  void refine(std::size_t index) {
    std::vector<Bottleneck> without = found_;
    without.erase(without.begin() + static_cast<std::ptrdiff_t>(index));
    std::vector<double> capacities;
    for (const Contest& contest : contests_)
      if (meets(contest, found_[index]) && slowdown(contest, without) > 1 + contest.tolerance &&
          std::ranges::all_of(contest.paths, [&](const PathEnds& ends) { return found_[index].paths.contains(ends); }))
        capacities.push_back(solve(contest, index));
    if (!capacities.empty())
      found_[index].capacity_Bps = quantile(capacities, 0.5);
  }

  /// A link that shares unevenly looks narrower than it is. It is as wide as what some contest pushed through it.
  void raise_to_observed(Bottleneck& bottleneck) const {
    for (const Contest& contest : contests_) {
      double bytes = 0;
      for (std::size_t flow = 0; flow < contest.paths.size(); ++flow)
        bytes += bottleneck.paths.contains(contest.paths[flow]) ? contest.flows[flow].bytes : 0;
      if (bytes / contest.last_end_s > bottleneck.capacity_Bps * (1 + contest.tolerance))
        bottleneck.capacity_Bps = bytes / contest.last_end_s;
    }
  }

  const PathLinks& links_;
  std::vector<Contest> contests_;
  std::vector<Bottleneck> found_;
};

} // namespace

std::vector<Bottleneck> find_bottlenecks(const Measurements& measurements, const PathLinks& links) {
  return BottleneckSearch(measurements, links).take();
}

} // namespace nodetwin

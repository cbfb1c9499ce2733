#include "simplatform/fit/contests.hpp"

#include "simplatform/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace nodetwin {

namespace {

/// Sets the contest's paths and flows, as far as they do not depend on sizes. False if a path is used twice.
bool place_on_paths(Contest& contest, const Experiment& experiment, const PathTable& paths) {
  std::map<PathEnds, std::size_t> flows;
  for (const Copy& copy : experiment.copies) {
    const std::optional<PathIndex> path = paths.find({copy.src, copy.dst});
    if (!path || !flows.emplace(PathEnds{copy.src, copy.dst}, flows.size()).second)
      return false;
    const Link& link = *paths[*path].link;
    contest.paths.push_back(*path);
    contest.flows.push_back({.alone_Bps = link.bandwidth_Bps, .duplex = link.duplex});
  }
  for (const auto& [ends, flow] : flows)
    if (const auto reverse = flows.find({ends.second, ends.first}); reverse != flows.end())
      contest.flows[flow].opposite = reverse->second;
  return true;
}

std::optional<Contest> steady_contest(const Experiment& experiment, const PathTable& paths) {
  Contest contest{.is_steady = true, .total_Bps = experiment.total_Bps};
  if (!place_on_paths(contest, experiment, paths))
    return std::nullopt;
  for (std::size_t index = 0; index < experiment.copies.size(); ++index)
    contest.sustained_Bps.push_back(observed_Bps(experiment, index));
  return contest;
}

std::optional<Contest> timed_contest(const Experiment& experiment, const PathTable& paths) {
  Contest contest;
  if (is_two_way(experiment) || !place_on_paths(contest, experiment, paths))
    return std::nullopt;
  const double last_end_s = std::ranges::max(experiment.ends, {}, &Timing::median_s).median_s;
  std::vector<double> uncertainties;
  for (std::size_t index = 0; index < experiment.copies.size(); ++index) {
    const Copy& copy = experiment.copies[index];
    const Timing& end = experiment.ends.at(index);
    if (end.median_s <= 0 || copy.bytes == 0)
      return std::nullopt;
    const Link& link = *paths[contest.paths[index]].link;
    const double alone_s = lone_seconds(link, copy);
    const double waiting_s = std::min(link.latency_s, 0.9 * alone_s);
    FluidFlow& flow = contest.flows[index];
    flow.start_s = waiting_s + (experiment.issues_s.empty() ? 0 : experiment.issues_s.at(index));
    flow.bytes = static_cast<double>(copy.bytes);
    flow.alone_Bps = flow.bytes / (alone_s - waiting_s);
    contest.sustained_Bps.push_back(flow.bytes / last_end_s);
    contest.ends_s += end.median_s;
    contest.total_Bps += observed_Bps(experiment, index);
    // Among a few samples one stall widens the spread without end, but leaves its fast side alone.
    const double spread = std::min(end.spread(), 4 * (1 - end.p10_s / end.median_s));
    uncertainties.push_back(spread / std::sqrt(std::max(1.0, static_cast<double>(end.samples))));
  }
  contest.tolerance = std::max(least_slowdown, 2 * quantile(uncertainties, 0.5));
  return contest;
}

} // namespace

PathTable::PathTable(const PathLinks& links) {
  for (const auto& [ends, link] : links)
    entries_.push_back({&ends, &link, host_kind(ends.first) == HostKind::Ram, host_kind(ends.second) == HostKind::Ram});
}

std::optional<PathIndex> PathTable::find(const PathEnds& ends) const {
  const auto found =
      std::ranges::lower_bound(entries_, ends, {}, [](const Entry& entry) -> const PathEnds& { return *entry.ends; });
  if (found == entries_.end() || *found->ends != ends)
    return std::nullopt;
  return static_cast<PathIndex>(found - entries_.begin());
}

double Contest::slowdown(const std::vector<FluidLink>& crossed) const {
  if (!is_steady) {
    const std::vector<double> ends = fluid_ends(flows, crossed);
    return ends_s / std::accumulate(ends.begin(), ends.end(), 0.0);
  }
  std::vector<double> limits;
  limits.reserve(flows.size());
  for (const FluidFlow& flow : flows)
    limits.push_back(flow.alone_Bps * (flow.opposite ? flow.duplex : 1));
  const std::vector<double> rates = max_min_rates(std::move(limits), crossed);
  return std::accumulate(rates.begin(), rates.end(), 0.0) / total_Bps;
}

std::vector<Contest> contests_of(const Measurements& measurements, const PathTable& paths) {
  std::vector<Contest> contests;
  for (const Experiment& experiment : measurements.experiments) {
    if (experiment.copies.size() < 2)
      continue;
    std::optional<Contest> contest =
        experiment.is_steady() ? steady_contest(experiment, paths) : timed_contest(experiment, paths);
    if (contest)
      contests.push_back(*std::move(contest));
  }
  std::ranges::stable_sort(contests, {},
                           [](const Contest& contest) { return std::pair(contest.paths.size(), contest.total_Bps); });
  return contests;
}

} // namespace nodetwin

#include "simplatform/fit/losses.hpp"

#include "simplatform/base/units.hpp"
#include "simplatform/fit/contests.hpp"
#include "simplatform/model/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace nodetwin {

namespace {

/// What copies get on a platform while they all run.
class SteadyRates {
public:
  explicit SteadyRates(const Platform& platform) : platform_(platform), paths_(platform) {
    for (const Link& link : platform.links)
      link_ids_.emplace(link.name, link_ids_.size());
  }

  std::vector<double> of(const std::vector<Copy>& copies) const {
    std::vector<double> limits;
    std::map<std::size_t, std::vector<std::size_t>> flows_by_link;
    for (const Copy& copy : copies) {
      const NodeId src = paths_.node(copy.src);
      const NodeId dst = paths_.node(copy.dst);
      for (const std::uint32_t hop : paths_.hops(src, dst))
        for (const std::uint32_t link : paths_.all()[hop].links)
          flows_by_link[link].push_back(limits.size());
      limits.push_back(paths_.bandwidth_Bps(src, dst));
    }
    std::vector<FluidLink> crossed;
    for (const auto& [id, flows] : flows_by_link) {
      const Link& link = platform_.links[id];
      const bool is_slowed = !link.opposite.empty() && flows_by_link.contains(link_ids_.at(link.opposite));
      const double capacity_Bps = link.bandwidth_Bps * (is_slowed ? link.duplex : 1);
      if (flows.size() == 1)
        limits[flows.front()] = std::min(limits[flows.front()], capacity_Bps);
      else
        crossed.push_back({capacity_Bps, flows});
    }
    return max_min_rates(std::move(limits), crossed);
  }

private:
  const Platform& platform_;
  Paths paths_;
  std::unordered_map<std::string_view, std::size_t> link_ids_;
};

struct Miss {
  std::string what{};
  double measured_Bps = 1;
  double modelled_Bps = 1;

  double error() const { return modelled_Bps / measured_Bps - 1; }
  bool is_loss() const { return std::abs(error()) > least_slowdown; }
  std::string text() const {
    return fmt::format("{} is {} where {} was measured ({:+.0f}%)", what, format_bandwidth(modelled_Bps),
                       format_bandwidth(measured_Bps), 100 * error());
  }
};

/// Names a sum of rates by the ends that its copies have in common.
std::string common_ends(const std::vector<Copy>& copies) {
  const Copy& first = copies.front();
  const bool one_source = std::ranges::all_of(copies, [&](const Copy& copy) { return copy.src == first.src; });
  const bool one_target = std::ranges::all_of(copies, [&](const Copy& copy) { return copy.dst == first.dst; });
  if (one_source && one_target)
    return fmt::format("{} to {}", first.src, first.dst);
  if (one_source)
    return "the total from " + first.src;
  if (one_target)
    return "the total to " + first.dst;
  return copies.size() == 2 ? fmt::format("the total between {} and {}", first.src, first.dst) : "the total";
}

/// The sum over the copies that `counts`.
template <class Counts>
Miss compare_part(const Experiment& experiment, const std::vector<double>& modelled_Bps, const Counts& counts) {
  Miss miss{.measured_Bps = 0, .modelled_Bps = 0};
  std::vector<Copy> part;
  for (std::size_t index = 0; index < modelled_Bps.size(); ++index)
    if (counts(experiment.copies[index])) {
      part.push_back(experiment.copies[index]);
      miss.measured_Bps += observed_Bps(experiment, index);
      miss.modelled_Bps += modelled_Bps[index];
    }
  if (part.empty())
    return {};
  miss.what = common_ends(part);
  return miss;
}

/// The coarsest figures that are lost: the total, else the totals from and to RAM, else the worst copy's rate.
std::vector<Miss> losses_of(const Experiment& experiment, const std::vector<double>& modelled_Bps) {
  const Miss total = compare_part(experiment, modelled_Bps, [](const Copy&) { return true; });
  if (total.is_loss())
    return {total};
  if (experiment.rates_Bps.empty())
    return {};
  std::vector<Miss> losses;
  for (const auto end : {&Copy::src, &Copy::dst}) {
    const auto is_in_ram = [&](const Copy& copy) { return host_kind(copy.*end) == HostKind::Ram; };
    if (const Miss way = compare_part(experiment, modelled_Bps, is_in_ram); way.is_loss())
      losses.push_back(way);
  }
  if (!losses.empty())
    return losses;
  Miss worst;
  for (std::size_t index = 0; index < modelled_Bps.size(); ++index) {
    const Miss copy{common_ends({experiment.copies[index]}), experiment.rates_Bps[index], modelled_Bps[index]};
    if (std::abs(copy.error()) > std::abs(worst.error()))
      worst = copy;
  }
  return worst.is_loss() ? std::vector{worst} : std::vector<Miss>{};
}

/// The experiments of one name.
struct LossTally {
  std::size_t cases = 0;
  std::size_t lost = 0;
  std::vector<Miss> worst{Miss{}};

  void add(const std::vector<Miss>& losses) {
    ++cases;
    if (losses.empty())
      return;
    ++lost;
    if (std::abs(losses.front().error()) > std::abs(worst.front().error()))
      worst = losses;
  }
};

} // namespace

Warnings describe_losses(const Platform& platform, const Measurements& measurements) {
  const SteadyRates rates(platform);
  std::map<std::string, LossTally> tallies;
  for (const Experiment& experiment : measurements.experiments)
    if (experiment.is_steady())
      tallies[experiment.name].add(losses_of(experiment, rates.of(experiment.copies)));
  Warnings notes;
  for (const auto& [name, tally] : tallies) {
    if (tally.lost == 0)
      continue;
    std::string note = "not reproduced: " + name;
    if (tally.cases > 1)
      note += fmt::format(", in {} of {} cases; at worst", tally.lost, tally.cases);
    for (const Miss& miss : tally.worst)
      note += (&miss == tally.worst.data() ? ": " : ", and ") + miss.text();
    notes.push_back(std::move(note));
  }
  return notes;
}

} // namespace nodetwin

#include "simplatform/collectives/collective_model.hpp"
#include "simplatform/interchange/machine_facts.hpp"
#include "simplatform/sheets/compose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace nodetwin {

namespace {

/// The slowest usual adapter that could have carried the sweeps, with one adapter for each GPU.
double network_rate_Bps(const std::vector<CollectiveSeries>& sweeps) {
  double fastest_Bps = 0;
  for (const CollectiveSeries& series : sweeps)
    for (const auto& [bytes, time_s] :
         series.machines > 1 ? std::span(series.points) : std::span(series.points).first(0)) {
      const double ranks_each = static_cast<double>(series.ranks) / static_cast<double>(series.machines);
      fastest_Bps = std::max(fastest_Bps, static_cast<double>(bytes) / time_s *
                                              bus_factor(series.kind, series.machines) / ranks_each);
    }
  for (const double gigabits : {10, 25, 50, 100, 200, 400, 800})
    if (gigabits * 1e9 / 8 >= fastest_Bps)
      return gigabits * 1e9 / 8;
  return std::min(fastest_Bps, 1e15);
}

void require_room_for(const CollectiveSeries& series, const Platform& platform, const std::string& file) {
  const std::size_t ranks_each = (series.ranks + series.machines - 1) / series.machines;
  if (ranks_each > platform.gpus().size())
    throw InputError(
        {file},
        fmt::format("this ran on {} GPUs of a machine, and the other sources show {}; give the outputs of one machine",
                    ranks_each, platform.gpus().size()));
}

} // namespace

void add_sweeps(Calibration& calibration, const std::vector<MachineFacts>& sources, Warnings& notes) {
  std::vector<CollectiveSeries> sweeps =
      calibration.measurements ? calibration.measurements->sweeps : std::vector<CollectiveSeries>();
  for (const MachineFacts& source : sources)
    for (const CollectiveSeries& series : source.sweeps) {
      require_room_for(series, calibration.platform, source.file);
      const auto known =
          std::ranges::find_if(sweeps, [&](const CollectiveSeries& other) { return other.is_like(series); });
      if (known == sweeps.end()) {
        sweeps.push_back(series);
        continue;
      }
      std::map<std::uint64_t, double> points(series.points.begin(), series.points.end());
      points.insert(known->points.begin(), known->points.end());
      known->points.assign(points.begin(), points.end());
    }
  if (sweeps.empty())
    return;
  const std::size_t machines = std::ranges::max(sweeps, {}, &CollectiveSeries::machines).machines;
  if (const std::optional<Cluster>& cluster = calibration.platform.cluster;
      machines > (cluster ? cluster->machines : 1)) {
    Recipe recipe{.machines = machines};
    if (!cluster) {
      recipe.network_Bps = network_rate_Bps(sweeps);
      notes.push_back(
          fmt::format("estimated: a cluster of {} machines with {:g} Gb/s adapters, from the sweeps' own rates",
                      machines, *recipe.network_Bps * 8 / 1e9));
    }
    calibration = compose(recipe, &calibration, notes);
  }
  calibration.platform.collective_factors = fit_collectives(calibration.platform, sweeps);
  if (!calibration.measurements)
    calibration.measurements = Measurements{.origin = Origin::Imported};
  calibration.measurements->sweeps = sweeps;
  notes.push_back(fmt::format(
      "collectives: fitted to {} sweep(s); 'nodetwin validate' shows how well they predict each other", sweeps.size()));
}

} // namespace nodetwin

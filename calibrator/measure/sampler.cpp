#include "calibrator/measure/sampler.hpp"

#include "simplatform/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace nodetwin {

namespace {

/// A run shorter than this still feels the one before it, so the first half of its visit is not kept.
constexpr double short_run_s = 1e-3;
/// Each half of a visit repeats a short run for about this long.
constexpr double visit_s = 100e-6;
constexpr double most_runs_in_visit = 8;
/// Some probes never settle, such as those at a size where the driver changes its method.
constexpr double settled_part = 0.9;
/// A time further than this factor from the median is an accident, not another state of the machine.
constexpr double same_state = 1.5;

/// Each of a probe's times, over all its runs.
using Series = std::vector<std::vector<double>>;

void keep_run(Series& series, const std::vector<double>& times) {
  if (!(times.front() > 0) || std::ranges::min(times) < 0)
    return;
  series.resize(times.size());
  for (std::size_t index = 0; index < times.size(); ++index)
    series[index].push_back(times[index]);
}

/// Gives the time that it took.
double visit_probe(const Probe& probe, Series& series) {
  const std::vector<double> first = probe();
  const double usual_s = series.empty() ? first.front() : quantile(series.front(), 0.5);
  if (usual_s >= short_run_s) {
    keep_run(series, first);
    return usual_s;
  }
  const auto runs = static_cast<int>(std::clamp(visit_s / std::max(usual_s, 1e-9), 1.0, most_runs_in_visit));
  for (int run = 1; run < runs; ++run)
    probe();
  for (int run = 0; run < runs; ++run)
    keep_run(series, probe());
  return std::max(usual_s, 0.0) * 2 * runs;
}

} // namespace

Timing summarise(const std::vector<double>& samples) {
  const double median = quantile(samples, 0.5);
  const double low = std::max(quantile(samples, 0.25), median / same_state);
  const double high = std::min(quantile(samples, 0.75), median * same_state);
  std::vector<double> middle{median};
  std::ranges::copy_if(samples, std::back_inserter(middle), [&](double time) { return time >= low && time <= high; });
  const double smoothed = std::accumulate(middle.begin(), middle.end(), 0.0) / static_cast<double>(middle.size());
  return {significant(smoothed, 5), significant(quantile(samples, 0.1), 5), significant(quantile(samples, 0.9), 5),
          samples.size()};
}

double median_uncertainty(const std::vector<double>& samples) {
  const double reach = std::min(0.5, 0.98 / std::sqrt(static_cast<double>(samples.size())));
  return (quantile(samples, 0.5 + reach) - quantile(samples, 0.5 - reach)) / 2 / quantile(samples, 0.5);
}

std::vector<std::vector<Timing>> sample(const std::vector<Probe>& probes, const StoppingRule& rule,
                                        const std::function<void(double done)>& progress) {
  for (const Probe& probe : probes)
    probe();
  std::vector<Series> all(probes.size());
  std::vector<std::size_t> order(probes.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  double spent_s = 0;
  for (std::size_t round = 1; round <= rule.max_rounds; ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order)
      spent_s += visit_probe(probes[index], all[index]);
    const auto part_of = [&](std::size_t rounds) { return static_cast<double>(round) / static_cast<double>(rounds); };
    if (progress)
      progress(std::min({1.0, part_of(rule.min_rounds), std::max(part_of(rule.max_rounds), spent_s / rule.budget_s)}));
    const auto settled = std::ranges::count_if(all, [&](const Series& series) {
      return !series.empty() && median_uncertainty(series.front()) <= rule.precision;
    });
    if (round >= rule.min_rounds && std::ranges::none_of(all, &Series::empty) &&
        (spent_s > rule.budget_s || static_cast<double>(settled) >= settled_part * static_cast<double>(all.size())))
      break;
  }
  std::vector<std::vector<Timing>> timings;
  for (const Series& series : all) {
    if (series.empty())
      throw MachineError("the clock gives no usable durations: it stands still or runs backwards");
    std::ranges::transform(series, std::back_inserter(timings.emplace_back()), summarise);
  }
  return timings;
}

} // namespace nodetwin

#include "replay/study/repeats.hpp"

#include "simplatform/base/jobs.hpp"

#include <algorithm>
#include <cmath>

namespace nodetwin {

Repeats repeat_replay(Scenario scenario, const Workload& workload, std::size_t count, std::size_t processes) {
  Repeats repeats{.first_seed = scenario.options.seed.value_or(1), .makespans_s = std::vector<double>(count)};
  scenario.options.record = false;
  run_jobs(
      count, processes,
      [&](std::size_t index) {
        scenario.options.seed = repeats.first_seed + index;
        return Json(replay(scenario, workload).makespan_s);
      },
      [&](std::size_t index, const JobResult& result) { repeats.makespans_s[index] = result.require().get<double>(); });

  std::vector<double> sorted = repeats.makespans_s;
  std::ranges::sort(sorted);
  const auto percentile = [&](double part) {
    const double place = part * static_cast<double>(count - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, count - 1)], place - std::floor(place));
  };
  repeats.p5_s = percentile(0.05);
  repeats.p95_s = percentile(0.95);
  repeats.median_s = sorted[(count - 1) / 2];
  repeats.median_seed =
      repeats.first_seed + (std::ranges::find(repeats.makespans_s, repeats.median_s) - repeats.makespans_s.begin());
  return repeats;
}

} // namespace nodetwin

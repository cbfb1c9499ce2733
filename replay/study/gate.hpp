#pragma once

#include "replay/study/baseline.hpp"

namespace nodetwin {

struct Verdict {
  std::string file{};
  double baseline_s = 0;
  double makespan_s = 0;
  double tolerance = 0;
  bool did_nothing = false;           ///< The run has no task and no copy, and the baseline took time.
  bool has_other_workload = false;    ///< So a shorter time is no gain.
  std::vector<std::string> changes{}; ///< In the inputs first, then in the results.

  bool passed() const { return !did_nothing && makespan_s <= baseline_s * (1 + tolerance); }
  /// Above 0 for a slower run. Nothing if only the baseline took no time.
  std::optional<double> change() const {
    if (baseline_s == 0)
      return makespan_s == 0 ? std::optional(0.0) : std::nullopt;
    return makespan_s / baseline_s - 1;
  }
};

Verdict judge(const Baseline& baseline, const Summary& now, double tolerance);

} // namespace nodetwin

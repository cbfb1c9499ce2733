#pragma once

#include "simplatform/base/json.hpp"

/// The gate: a run against the stored output of an earlier `replay --json`.
namespace nodetwin {

/// The version of `replay --json` that this release writes. Later releases open all earlier ones.
inline constexpr std::uint64_t baseline_format = 1;

struct Baseline {
  std::string file{};
  double makespan_s = 0;
  /// Every other figure that can tell what changed, by its description.
  struct Figure {
    std::string name{};
    std::string shown{};
    std::optional<double> value{}; ///< Nothing for text.
  };
  std::vector<Figure> figures{};
};

/// Only `makespan_s` is required. Throws InputError.
Baseline read_baseline(Text text);

struct Verdict {
  std::string file{};
  double baseline_s = 0;
  double makespan_s = 0;
  double tolerance = 0;
  std::vector<std::string> changes{}; ///< In the inputs first, then in the results.

  bool passed() const { return makespan_s <= baseline_s * (1 + tolerance); }
  /// Above 0 for a slower run. Infinite if only the baseline took no time.
  double change() const { return makespan_s == baseline_s ? 0 : makespan_s / baseline_s - 1; }
};

Verdict judge(const Baseline& baseline, const Baseline& now, double tolerance);

} // namespace nodetwin

#pragma once

#include "replay/run/run.hpp"

namespace nodetwin {

/// The makespans of one scenario under consecutive seeds.
struct Repeats {
  std::uint64_t first_seed = 0;
  std::vector<double> makespans_s{}; ///< By seed.
  std::uint64_t median_seed = 0;     ///< Of an even count, the faster of the two in the middle.
  double median_s = 0;
  double p5_s = 0;
  double p95_s = 0;
};

/// Runs `count` times from the scenario's seed, or from 1, `processes` at a time.
Repeats repeat_run(Scenario scenario, const Simulate& simulate, std::size_t count, std::size_t processes);

} // namespace nodetwin

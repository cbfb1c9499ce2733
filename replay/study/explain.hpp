#pragma once

#include "replay/run/run.hpp"

namespace nodetwin {

/// Each list has the largest gain first.
struct Explanation {
  std::vector<Improvement> resources{};  ///< One link, kernel, memory, overhead or habit of the program at a time.
  std::vector<Improvement> upgrades{};   ///< All the links, GPUs or cores at once.
  std::vector<Improvement> schedulers{}; ///< Of a task graph.
  /// How far the makespan moves when every bandwidth changes by 1%. A smaller gain may be the scheduler's luck.
  double noise = 0;
};

/// Runs the scenario, which gave `summary`, again with each thing made twice as good, `processes` at a time.
Explanation explain(const Scenario& scenario, const Simulate& simulate, const Summary& summary, std::size_t processes,
                    Warnings& warnings);

} // namespace nodetwin

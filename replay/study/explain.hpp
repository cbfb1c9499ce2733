#pragma once

#include "replay/study/scenario.hpp"

namespace nodetwin {

/// The run again, with something made twice as good.
struct Improvement {
  std::string kind{};     ///< "link", "latency", "kernel", "first_call", "memory", "overhead", "workers" or "gpus".
  std::string resource{}; ///< Its name; a pattern where it is several.
  std::string label{};    ///< For people.
  std::vector<std::string> settings{}; ///< What gives the same run with --set.
  double makespan_s = 0;
  double gain = 0; ///< The part of the makespan that it saves.
};

/// Each list has the largest gain first.
struct Explanation {
  std::vector<Improvement> resources{}; ///< One link, kernel, memory or overhead at a time.
  std::vector<Improvement> upgrades{};  ///< All the links, GPUs or cores at once.
  /// How far the makespan moves when every bandwidth changes by 1%. A smaller gain may be the scheduler's luck.
  double noise = 0;
};

/// Simulates in child processes only, `processes` at a time.
Explanation explain(Scenario scenario, const Workload& workload, std::size_t processes, Warnings& warnings);

} // namespace nodetwin

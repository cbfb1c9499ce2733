#pragma once

#include "replay/tasks/runtime/replay.hpp"

namespace nodetwin {

/// Everything but the workload that decides a replay.
struct Scenario {
  Platform platform{};
  KernelModels kernels{};
  ReplayOptions options{};
  std::vector<std::string> settings{}; ///< Those applied so far, as the user wrote them.
};

inline Schedule replay(const Scenario& scenario, const Workload& workload) {
  return replay(scenario.platform, scenario.kernels, workload, scenario.options);
}

/// A scenario that has been replayed.
struct FinishedRun {
  const Scenario& scenario;
  const Workload& workload;
  const Schedule& schedule;
};

} // namespace nodetwin

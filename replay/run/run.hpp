#pragma once

#include "replay/run/scenario.hpp"
#include "replay/run/timeline.hpp"

#include <functional>

namespace nodetwin {

/// What any runtime returns, and all that reports and studies know.
struct Run {
  Summary summary{};
  Timeline timeline{}; ///< Empty without ReplayOptions::record.
};

/// A workload of any kind, as the function that runs it.
using Simulate = std::function<Run(Scenario)>;

/// Fills in the inputs from a scenario whose settings have been applied.
void describe_inputs(const Scenario& scenario, Summary& summary);

} // namespace nodetwin

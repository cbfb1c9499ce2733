#pragma once

#include "replay/run/run.hpp"
#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// Runs a task graph under a scheduler.
/// Throws NotCalibratedError for a task without a model, InputError for one that cannot run or for a stalled run.
Run run_task_graph(Scenario scenario, const Workload& workload);

} // namespace nodetwin

#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/workers.hpp"
#include "replay/tasks/schedulers/planned.hpp"

namespace nodetwin {

/// The placement and order of a trace. Throws an InputError if the workload is none, or the workers are too small.
Plan recorded_plan(const Workload& workload, const Workers& workers);

} // namespace nodetwin

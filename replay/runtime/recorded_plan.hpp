#pragma once

#include "replay/runtime/crew.hpp"
#include "replay/schedulers/planned.hpp"
#include "replay/workload/workload.hpp"

namespace nodetwin {

/// The placement and order of a trace. Throws an InputError if the workload is none, or the crew is too small.
Plan recorded_plan(const Workload& workload, const Crew& crew);

} // namespace nodetwin

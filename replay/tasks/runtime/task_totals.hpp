#pragma once

#include "replay/tasks/runtime/costs.hpp"
#include "replay/tasks/runtime/schedule.hpp"

namespace nodetwin {

/// Sums a finished schedule by worker and by kernel, and warns of the durations that rest on a guess.
void add_task_totals(const Platform& platform, const Workload& workload, const Workers& workers, const Costs& costs,
                     Schedule& schedule);

} // namespace nodetwin

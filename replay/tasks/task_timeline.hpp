#pragma once

#include "replay/run/timeline.hpp"
#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/schedule.hpp"

namespace nodetwin {

/// Task n is span n, and worker n is track n. The schedule must have been recorded.
Timeline timeline_of(const Workload& workload, const Schedule& schedule);

} // namespace nodetwin

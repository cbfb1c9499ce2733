#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/schedule.hpp"

namespace nodetwin::testing {

/// Judges a recorded schedule from the workload and the platform alone, sharing no code with the runtime.
/// Returns the first fault found, or an empty text.
std::string check_schedule(const Platform& platform, const Workload& workload, const Schedule& schedule);

} // namespace nodetwin::testing

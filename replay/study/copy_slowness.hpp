#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/readers/trace_copies.hpp"

namespace nodetwin {

/// How much longer than on the platform a trace's large copies to and from RAM took, in seconds for each GB.
double copy_slowness_s(const std::vector<TraceCopy>& copies, const Recording& recording, const Platform& platform);

} // namespace nodetwin

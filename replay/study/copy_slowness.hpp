#pragma once

#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// How much longer than on the platform a trace's large copies to and from RAM took, in seconds for each GB. 0 without
/// a paje.trace beside it.
double copy_slowness_s(const Workload& trace, const Platform& platform);

} // namespace nodetwin

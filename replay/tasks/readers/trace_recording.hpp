#pragma once

#include "replay/tasks/readers/trace_files.hpp"

namespace nodetwin {

/// Where and when a trace's tasks ran, and what its runtime cost. `records` gives each task's place in `jobs`.
Recording recording_of(const Workload& workload, const std::vector<TraceJob>& jobs,
                       const std::vector<std::uint32_t>& records, double first_start_s);

} // namespace nodetwin

#pragma once

#include "replay/study/scenario.hpp"

#include <ostream>

/// A schedule for other programs. Each is written event by event, never held as text.
namespace nodetwin {

/// A row for each task that ran on a worker, in the workload's order.
void write_schedule_csv(std::ostream& out, const FinishedRun& run);

/// For Perfetto and chrome://tracing. Needs ReplayOptions::record.
void write_chrome_trace(std::ostream& out, const FinishedRun& run);

/// For ViTE and pj_dump. Needs ReplayOptions::record.
void write_paje_trace(std::ostream& out, const FinishedRun& run);

} // namespace nodetwin

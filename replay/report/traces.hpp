#pragma once

#include "replay/run/run.hpp"

#include <ostream>

/// A run's timeline for other programs. Each is written event by event, never held as text.

namespace nodetwin {

/// A row for each task or kernel, in the workload's order.
void write_schedule_csv(std::ostream& out, const Run& run);
/// For Perfetto and chrome://tracing.
void write_chrome_trace(std::ostream& out, const Run& run);
/// For ViTE and pj_dump.
void write_paje_trace(std::ostream& out, const Run& run);

} // namespace nodetwin

#pragma once

#include "replay/report/summary.hpp"

#include <ostream>

namespace nodetwin {

/// Throws an InputError for a workload too large for a browser to open.
void require_reportable(const Workload& workload);

/// The page of `replay --report`. Needs ReplayOptions::record.
void write_run_page(std::ostream& out, const FinishedRun& run, const Findings& findings, const Warnings& warnings);

} // namespace nodetwin

#pragma once

#include "replay/report/summary.hpp"

#include <ostream>

namespace nodetwin {

/// Throws an InputError for a run too large for a browser to open.
void require_reportable(const Run& run);

/// The page of `replay --report`.
void write_run_page(std::ostream& out, const Run& run, const Findings& findings);

} // namespace nodetwin

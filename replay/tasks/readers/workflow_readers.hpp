#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "simplatform/base/text.hpp"

/// Scientific workflows. A job takes its recorded time on a core, and its files are data.

namespace nodetwin {

/// Pegasus's DAX, versions 2 and 3.
Workload read_dax(const Text& text, Warnings& warnings);
/// WfCommons's JSON, schemas 1.0 to 1.5.
Workload read_wfcommons(Text text, Warnings& warnings);

} // namespace nodetwin

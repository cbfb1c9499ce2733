#pragma once

#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// Resolves a WORKLOAD argument: a generator ("cholesky:tiles=20"), a JSON or DOT file, a StarPU tasks.rec or the
/// folder that holds one. Throws InputError.
Workload load_workload(const std::string& argument, Warnings& warnings);

} // namespace nodetwin

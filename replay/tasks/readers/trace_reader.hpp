#pragma once

#include "replay/tasks/graph/workload.hpp"

#include <filesystem>

namespace nodetwin {

/// Reads a StarPU tasks.rec, with the data.rec and dag.dot that lie beside it. Throws InputError.
Workload read_trace(const std::filesystem::path& file, Warnings& warnings);

} // namespace nodetwin

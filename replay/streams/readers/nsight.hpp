#pragma once

#include "replay/streams/trace/gpu_trace.hpp"

#include <filesystem>

namespace nodetwin {

/// Nsight Systems's SQLite export: one trace for each process that used a GPU. Throws InputError.
std::vector<GpuTrace> read_nsight(const std::filesystem::path& file);

} // namespace nodetwin

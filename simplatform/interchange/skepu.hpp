#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"

/// SkePU's bandwidthMeasures.dat. It does not say which kind of memory was measured.
namespace nodetwin {

inline constexpr std::string_view skepu_file_name = "bandwidthMeasures.dat";

/// The figures serve every kind of memory.
Calibration import_skepu(const Text& text, Warnings& warnings);

/// A line for each CUDA device or, without any, for each OpenCL device.
std::string export_skepu(const Platform& platform, MemoryKind memory, Warnings& warnings);

} // namespace nodetwin

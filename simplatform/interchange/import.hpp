#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"

#include <filesystem>

namespace nodetwin {

/// One platform from the files of one machine, each told by its content. A StarPU sampling folder, a SimGrid platform,
/// SkePU's measures and a nodetwin platform are each a whole machine, to which only nccl-tests' output can be added.
/// `host` chooses among the machines of a StarPU folder. What had to be estimated is among the warnings.
Calibration import_calibration(const std::vector<std::filesystem::path>& sources, const std::string& host,
                               Warnings& warnings);

/// The same for one text. The platform has no name yet.
Calibration import_text(const Text& text, Warnings& warnings);

inline constexpr std::string_view import_sources_text =
    "the output of nvbandwidth, bandwidthTest, p2pBandwidthLatencyTest, nccl-tests or 'nvidia-smi topo -m', hwloc's or "
    "NCCL's XML, a StarPU sampling folder, a SimGrid platform, or SkePU's bandwidthMeasures.dat";

} // namespace nodetwin

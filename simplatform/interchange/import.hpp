#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// Reads a StarPU sampling folder, or one file of any kind that import_text() knows.
/// `host` chooses among the machines of a StarPU folder. What had to be estimated is among the warnings.
Calibration import_calibration(const std::filesystem::path& source, const std::string& host, Warnings& warnings);

/// Tells the kind by the content: nvbandwidth's text or JSON, hwloc's or SimGrid's XML, SkePU's measures.
/// The platform has no name yet.
Calibration import_text(const Text& text, Warnings& warnings);

} // namespace nodetwin

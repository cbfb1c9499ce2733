#pragma once

#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// Writes a platform folder, locked and atomically: whatever happens, `folder` is the old platform or the new one.
/// An earlier platform is kept, with a warning that says where. Any other folder that has files is an InputError.
void save_calibration(const Calibration& calibration, const std::filesystem::path& folder, Warnings& warnings);

} // namespace nodetwin

#pragma once

#include "simplatform/model/measurements.hpp"

/// What the user should be told about a calibration.
namespace nodetwin {

/// Reasons to doubt fresh measurements: noise, a narrow CPU mask, a slow link.
Warnings find_problems(const Measurements& measurements, bool mask_is_restricted);

struct HardwareChanges {
  std::vector<std::string> added{};   ///< Here now, and not in the calibration: it no longer describes the machine.
  std::vector<std::string> missing{}; ///< In the calibration, and hidden or gone now.
};

HardwareChanges compare_hardware(const Fingerprint& calibrated, const Fingerprint& now);

/// Names each device that the calibration knows under another name, as after a change of CUDA_VISIBLE_DEVICES.
Warnings find_renamed(const std::vector<MeasuredNode>& calibrated, const std::vector<MeasuredNode>& now);

} // namespace nodetwin

#pragma once

#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// The platform, matrices and affinity that explain the experiments; the result also holds the measurements.
/// A pure function that never looks at the trials.
Calibration fit(const Measurements& measurements, const std::string& name);

} // namespace nodetwin

#pragma once

#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// Something doubtful in a platform that loads.
struct Finding {
  bool is_error = false; ///< Simulation would fail or mislead. The others are warnings.
  std::string kind{};    ///< unreachable, zero-latency, mismatch, slow-device, duplicate or unused-model.
  std::string message{};
};

std::vector<Finding> check_calibration(const Calibration& calibration);

} // namespace nodetwin

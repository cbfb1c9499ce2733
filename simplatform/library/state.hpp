#pragma once

#include "simplatform/model/calibration.hpp"
#include "simplatform/model/paths.hpp"
#include "simplatform/simplatform.hpp"

namespace nodetwin {

struct Machine::State {
  explicit State(const std::string& platform);

  double figure(const Matrix& matrix, const std::string& src, const std::string& dst) const;
  const Affinity& affinity(const std::string& device) const;

  Warnings warnings;
  Calibration calibration;
  Paths paths;
};

} // namespace nodetwin

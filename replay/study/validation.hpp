#pragma once

#include "simplatform/model/calibration.hpp"

/// Real against simulated, for the trials that a calibration kept out of its fit.
namespace nodetwin {

/// One observed end: of a lone copy, of one stream among overlapping copies, or of a whole pipeline.
struct ValidationCase {
  std::string name{};
  double real_s = 0;
  double simulated_s = 0;
  std::string kind{};   ///< "lone", "overlapping" or "pipeline".
  double classic_s = 0; ///< By latency + size / bandwidth on one fairly shared link.
  double spread = 0;    ///< Of the real time, as Timing::spread().
  std::string group{};  ///< Of a pipeline, as ProgramTrial::group.

  double error() const { return simulated_s / real_s - 1; }
  double classic_error() const { return classic_s / real_s - 1; }
};

/// Simulates each trial in a child process. Empty if the calibration has none.
std::vector<ValidationCase> validate(const Calibration& calibration);

} // namespace nodetwin

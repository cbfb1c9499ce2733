#pragma once

#include "simplatform/model/calibration.hpp"

/// Real against simulated, for the trials that a calibration kept out of its fit.
namespace nodetwin {

/// One observed end: of a lone copy, of one stream among overlapping copies, or of a whole pipeline.
struct ValidationCase {
  std::string name{};
  double real_s = 0;
  double simulated_s = 0;
  std::string kind{};   ///< "lone", "overlapping", "pipeline", or "collective" with what was kept out.
  double classic_s = 0; ///< By latency + size / bandwidth on one fairly shared link; a collective's estimate.
  double p10_s = 0;     ///< With p90_s, the middle 80% of the real times.
  double p90_s = 0;
  std::string group{}; ///< Of a pipeline, as ProgramTrial::group.

  double error() const { return simulated_s / real_s - 1; }
  double classic_error() const { return classic_s / real_s - 1; }
  double spread() const { return (p90_s - p10_s) / real_s; }
  bool within_spread() const { return simulated_s >= p10_s && simulated_s <= p90_s; }
};

/// Simulates each trial. Empty if the calibration has none.
std::vector<ValidationCase> validate(const Calibration& calibration);

/// The errors of one kind of case, without their signs.
struct ValidationSummary {
  std::string kind{};
  std::size_t cases = 0;
  double median_error = 0;
  double worst_error = 0;
  double classic_median_error = 0;
  double classic_worst_error = 0;
};

std::vector<ValidationSummary> summarise_errors(const std::vector<ValidationCase>& cases);

/// Which of a group's pipelines simulation takes for the fastest, and which one was.
struct PipelineChoice {
  ValidationCase picked{};
  ValidationCase fastest{};

  /// What trusting the simulation costs, relative to the best.
  double loss() const { return picked.real_s / fastest.real_s - 1; }
  bool within_noise() const { return picked.p10_s <= fastest.p90_s; }
};

std::vector<PipelineChoice> pipeline_choices(const std::vector<ValidationCase>& cases);

} // namespace nodetwin

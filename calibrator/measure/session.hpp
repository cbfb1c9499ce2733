#pragma once

#include "calibrator/machine/machine.hpp"
#include "calibrator/measure/plan.hpp"
#include "calibrator/measure/sampler.hpp"
#include "simplatform/model/calibration.hpp"

/// What the calibrator's commands measure.
namespace nodetwin {

struct BusOptions {
  Effort effort = Effort::Default;
  bool peer_access = true;
};

/// What calibrate_bus() would record of its circumstances, but for the date. Starts no device.
Provenance provenance_of(const Machine& machine, const BusOptions& options);

/// Runs the experiments and the trials, interleaved, and fits a platform. At full effort the pipelines run among them.
Calibration calibrate_bus(Machine& machine, const BusOptions& options, const std::string& name,
                          const Progress& progress);

/// The pipelines alone.
std::vector<ProgramTrial> measure_pipelines(Machine& machine, const Progress& progress);

} // namespace nodetwin

#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// The time of a workload of streams, copies and bound kernels, as a warm program of one thread that issues them in
/// order and then waits for all. Throws NotCalibratedError for a kernel without a model.
double pipeline_seconds(const Platform& platform, const KernelModels& kernels, const Workload& workload);

} // namespace nodetwin

#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/options.hpp"
#include "replay/tasks/runtime/schedule.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// Runs the workload on the platform, which must be valid.
/// Throws NotCalibratedError for a task without a model, InputError for one that cannot run or for a stalled run.
Schedule replay(const Platform& platform, const KernelModels& kernels, const Workload& workload,
                const ReplayOptions& options);

} // namespace nodetwin

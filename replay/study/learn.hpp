#pragma once

#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// Updates `kernels` from traces that ran on `platform`: the sizes that they hold replace those sizes in each model,
/// and their runtime's overheads replace the platform's. Returns what was learned.
std::vector<KernelModel> learn(const Platform& platform, const std::vector<Workload>& traces, KernelModels& kernels,
                               Warnings& warnings);

} // namespace nodetwin

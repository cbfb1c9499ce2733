#pragma once

#include "simplatform/collectives/flow_patterns.hpp"

namespace nodetwin {

/// Every way in which NCCL could do the collective over these GPUs, whose compute capability is `generation`.
std::vector<CollectivePlan> candidate_plans(const Collective& collective, const FlowPatterns& patterns, int generation);

} // namespace nodetwin

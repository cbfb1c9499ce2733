#pragma once

#include "replay/tasks/runtime/costs.hpp"

/// Times that no schedule can beat.
namespace nodetwin {

/// The longest chain of tasks, each on its fastest worker, with free copies.
double critical_path_bound(const Workload& workload, const Workers& workers, const Costs& costs);

/// All the work spread over the workers, as if tasks could be cut anywhere and had no dependencies.
double area_bound(const Workload& workload, const Workers& workers, const Costs& costs);

} // namespace nodetwin

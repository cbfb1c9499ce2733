#pragma once

#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// Sets the predecessors, the successors and the order from (before, after) pairs, which may repeat.
/// Throws an InputError that names the tasks of a cycle, if there is one.
void link_tasks(Workload& workload, std::vector<std::pair<TaskId, TaskId>> edges);

} // namespace nodetwin

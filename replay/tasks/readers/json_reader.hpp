#pragma once

#include "replay/tasks/graph/workload.hpp"

#include <istream>

namespace nodetwin {

/// Reads nodetwin's own workload format as a stream. `name` stands for it in messages.
Workload read_json_workload(std::istream& in, const std::string& name, Warnings& warnings);

} // namespace nodetwin

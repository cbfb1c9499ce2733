#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "simplatform/base/text.hpp"

namespace nodetwin {

/// Reads SimGrid's DOT dialect: a node's size is in flop, an edge's in bytes.
Workload read_dot_workload(const Text& text, Warnings& warnings);

} // namespace nodetwin

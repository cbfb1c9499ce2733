#pragma once

#include "simplatform/model/platform.hpp"

namespace simgrid::s4u {
class Engine;
}

namespace nodetwin {

/// Builds a platform inside another program's engine, which must have none yet. From then on that program's
/// communications follow the size curves, copy queues and duplex, with RAM buffers of the kind `memory`.
void load_as_guest(const simgrid::s4u::Engine& engine, const Platform& platform, MemoryKind memory);

} // namespace nodetwin

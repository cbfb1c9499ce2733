#pragma once

#include "replay/tasks/schedulers/registry.hpp"

namespace nodetwin {

/// The policy in a shared object, which stays loaded. If it throws or crashes, the message names it.
SchedulerFactory load_scheduler(const std::string& file);

} // namespace nodetwin

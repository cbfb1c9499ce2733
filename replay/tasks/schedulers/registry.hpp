#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

#include <functional>
#include <string_view>
#include <vector>

namespace nodetwin {

inline constexpr std::string_view default_scheduler = "twin";
/// Made by the runtime from a trace, not by a factory.
inline constexpr std::string_view recorded_scheduler = "recorded";

using SchedulerFactory = std::function<std::unique_ptr<Scheduler>(MachineState&)>;

/// By name, or from the shared object at this path. Throws an InputError that lists the names.
SchedulerFactory find_scheduler(const std::string& name);

/// The policies that find_scheduler() knows by name.
std::vector<std::string> scheduler_names();
/// One line for the help of --scheduler.
std::string scheduler_help();

} // namespace nodetwin

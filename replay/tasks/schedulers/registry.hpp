#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

#include <functional>
#include <map>
#include <string_view>
#include <vector>

namespace nodetwin {

inline constexpr std::string_view default_scheduler = "twin";
/// Made by the runtime from a trace, not by a factory.
inline constexpr std::string_view recorded_scheduler = "recorded";

using SchedulerFactory = std::function<std::unique_ptr<Scheduler>(MachineState&)>;

struct SchedulerChoice {
  SchedulerFactory make{};
  std::map<std::string, std::string> parameters{};
};

/// "NAME" or "PATH.so", then perhaps ":KEY=VALUE,...". Throws an InputError that lists the names.
SchedulerChoice find_scheduler(const std::string& text);
/// The shared object that the text names; empty for a built-in policy.
std::string scheduler_file(const std::string& text);

/// The policies that find_scheduler() knows by name.
std::vector<std::string> scheduler_names();
/// One line for the help of --scheduler.
std::string scheduler_help();

} // namespace nodetwin

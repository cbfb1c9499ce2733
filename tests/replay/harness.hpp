#pragma once

#include "replay/tasks/runtime/replay.hpp"
#include "tests/support/support.hpp"

namespace nodetwin::testing {

Workload parse_workload(const std::string& json, Warnings* warnings = nullptr);

/// The predecessors' names, sorted and separated by spaces.
std::string predecessors_of(const Workload& workload, std::string_view task);

/// Replays, and requires the schedule to pass check_schedule(). Gives the summary's keys, with
/// "runs": {name: {worker, start_s, end_s}} and "evictions".
Json replay_checked(const Platform& platform, const Workload& workload, ReplayOptions options,
                    const KernelModels& kernels = {});

} // namespace nodetwin::testing

#pragma once

#include "replay/tasks/runtime/options.hpp"

/// The flags that `replay` and `sweep` share. Empty text stands for a flag that was not given.
namespace nodetwin {

ReplayOptions parse_run_options(const std::string& scheduler, const std::string& cpus, const std::string& durations,
                                const std::string& seed);

std::size_t parse_jobs(const std::string& jobs, std::size_t otherwise);

/// Refuses, before any work is done, an output that has no folder or that would replace one of `others`.
void require_output(const std::string& flag, const std::string& file, const std::vector<std::string>& others);

} // namespace nodetwin

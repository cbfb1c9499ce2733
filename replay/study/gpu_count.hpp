#pragma once

#include "replay/study/scenario.hpp"

namespace nodetwin {

/// CUDA devices, then the OpenCL devices that are not one of them seen again.
std::vector<std::string> gpu_names(const Platform& platform);

/// For each link, how many of the paths cross it.
std::vector<std::size_t> paths_per_link(const Platform& platform, const Paths& paths);

/// Removes the last GPUs, or adds clones of the last one. A clone has its own copy of the links that served that GPU
/// alone, marked estimated, and shares the others.
void set_gpu_count(Scenario& scenario, double count, const Location& where, Warnings& warnings);

} // namespace nodetwin

#pragma once

#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// Removes the last GPUs, or adds clones of the last one. A clone has its own copy of the links that served that GPU
/// alone, marked estimated, and shares the others. Returns the links that the clones share on their way to and from
/// RAM.
std::vector<std::string> set_gpu_count(Platform& platform, KernelModels& kernels, std::size_t count,
                                       const Location& where);

} // namespace nodetwin

#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// Reads one file of codelets/, version 42 to 45: a model for "CPU" and for each device, such as "CUDA1".
/// Of several implementations the fastest counts, size by size, as in StarPU's schedulers.
std::vector<KernelModel> read_starpu_models(const Text& text, const std::string& kernel, Warnings& warnings);

} // namespace nodetwin

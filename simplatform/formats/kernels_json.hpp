#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

KernelModels read_kernels_json(const Text& text);
std::string write_kernels_json(const KernelModels& kernels);

} // namespace nodetwin

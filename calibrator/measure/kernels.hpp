#pragma once

#include "calibrator/machine/machine.hpp"
#include "calibrator/measure/sampler.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// As in BLAS: "sgemm", "dpotrf".
std::string kernel_name(TileKernel kernel, bool is_double);

/// Times every tile kernel on one core and on one device of each model. `orders` are the tiles' numbers of rows;
/// empty means the usual ones. Sizes that do not fit in a worker's memory are left out.
std::vector<KernelModel> measure_kernels(Machine& machine, const std::vector<int>& orders, const Progress& progress,
                                         Warnings& warnings);

/// Replaces the models of the same kernel and device, and keeps the others.
void merge_models(KernelModels& kernels, const std::vector<KernelModel>& measured);

} // namespace nodetwin

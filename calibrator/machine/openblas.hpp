#pragma once

#include "calibrator/machine/device.hpp"

namespace nodetwin {

/// The tile kernels on the calling thread. Null, with a warning, if OpenBLAS is not installed.
std::unique_ptr<TileKernels> open_openblas(Warnings& warnings);

} // namespace nodetwin

#pragma once

#include "calibrator/machine/device.hpp"

#include <cuda_runtime_api.h>

/// What the CUDA back end's files share.
namespace nodetwin {

/// Throws a MachineError that names the device and the call.
void check_cuda(cudaError_t status, std::string_view device, std::string_view call);

/// Of a stream that a CUDA device opened.
cudaStream_t cuda_handle(Stream& stream);

/// cuBLAS and cuSOLVER on the current device. Null, with a warning, if they cannot be loaded.
std::unique_ptr<TileKernels> open_cuda_tiles(Device& device, int ordinal, Warnings& warnings);

/// On the current device. Null without a real driver.
std::unique_ptr<Launcher> open_cuda_launcher(Device& device);

} // namespace nodetwin

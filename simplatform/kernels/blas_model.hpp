#pragma once

#include "simplatform/kernels/blas_work.hpp"
#include "simplatform/model/gpu.hpp"

namespace nodetwin {

/// By the major number of a compute capability.
inline constexpr int ampere_major = 8;
inline constexpr int hopper_major = 9;
inline constexpr int blackwell_major = 10;

struct BusyTime {
  double seconds = 0;
  double room = 1; ///< The part of the device that it takes.
};

/// How long well-made kernels would take for this work, from the GPU's achieved rates. It must have some.
BusyTime model_blas(const BlasWork& work, const Gpu& gpu);

/// cuBLAS has no kernels for columns that are aligned to 8 bytes, so those count as aligned to 4.
double useful_alignment_of(const BlasWork& work);

/// The part of its bytes that are not in the GPU's cache.
double missed_part(const BlasWork& work, const Gpu& gpu);

/// Nothing for another vendor's GPU.
std::optional<Capability> nvidia_capability_of(const Gpu& gpu);

/// The GPU's, or an H100's if the platform does not give it.
double clock_of(const Gpu& gpu);

} // namespace nodetwin

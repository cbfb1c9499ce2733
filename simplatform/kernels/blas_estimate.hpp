#pragma once

#include "simplatform/kernels/blas_work.hpp"
#include "simplatform/model/gpu.hpp"
#include "simplatform/model/time_range.hpp"

namespace nodetwin {

/// How near the measured calls come to one that is estimated.
enum class BlasEvidence : std::uint8_t {
  SimilarCalls,
  OddShape, ///< No such sizes were measured, or they need a large correction that this GPU does not get.
  None,
};

struct BlasTime {
  double seconds = 0; ///< In a CUDA graph, where its kernels follow each other without gaps.
  TimeRange range{};
  double room = 1;     ///< The part of the device that it takes.
  double launches = 1; ///< Its kernels and memsets. It is a mean over similar calls.
  BlasEvidence evidence = BlasEvidence::None;
};

/// How long cuBLAS keeps a GPU busy with this work: what the GPU's achieved rates allow, corrected by real calls like
/// it. The GPU must have some rates.
BlasTime estimate_blas(const BlasWork& work, const Gpu& gpu);

/// Whether the GPU has the architecture on which cuBLAS was measured, and so runs the same kernels.
bool runs_measured_kernels(const Gpu& gpu);

/// The host's time in the call before its first kernel, beyond that of a plain launch, and in such launches.
double library_launches(const BlasWork& work);

/// How long a process's first call in this type of number takes to load its code.
double loading_s(const BlasWork& work);

} // namespace nodetwin

#pragma once

#include "tests/live/conformance/program/observe.hpp"

#include <cublas_v2.h>

/// An observation that is named after its call.
#define DOCUMENTED_STATUS(status, call) documented(#call, status_text(call), status_text(CUBLAS_STATUS_##status))
#define OPEN_STATUS(call) left_open(#call, status_text(call))

namespace conformance {

/// It waits for the device, so that a kernel's fault shows in the observation that caused it.
inline std::string status_text(cublasStatus_t status) {
  const cudaError_t fault = cudaDeviceSynchronize();
  return cublasGetStatusName(status) + (fault == cudaSuccess ? "" : std::string(", then ") + cudaGetErrorName(fault));
}

/// A handle, and three buffers of zeros on the device.
struct Blas {
  Blas() { cublasCreate(&handle); }

  static float* zeros() {
    constexpr std::size_t bytes = 16U << 20U;
    char* memory = on_device(bytes);
    ok(cudaMemset(memory, 0, bytes));
    return reinterpret_cast<float*>(memory);
  }

  cublasHandle_t handle = nullptr;
  float* a = zeros();
  float* b = zeros();
  float* c = zeros();
};

inline constexpr cublasOperation_t plain = CUBLAS_OP_N;
inline constexpr cublasOperation_t transposed = CUBLAS_OP_T;
inline constexpr float one = 1;
inline constexpr float zero = 0;

} // namespace conformance

#pragma once

#include "replay/stand_ins/device/state.hpp"
#include "simplatform/kernels/blas_work.hpp"

#include <cublas_v2.h>

#include <cstdint>
#include <initializer_list>

namespace nodetwin::live::blas {

/// Holds the sizes of the plain calls and of their `_64` forms.
using Size = std::int64_t;

/// A matrix or a vector of a call.
struct Operand {
  const void* address = nullptr;
  cudaDataType type = CUDA_R_32F;
  Size step = 1;         ///< A matrix's leading dimension, or a vector's increment.
  bool is_table = false; ///< `address` is that of a batch's pointers.
};

/// Of one number. 0 for a type that cuBLAS does not compute with.
double bytes_in(cudaDataType type);
/// Whether a number in the host's memory is 0. A null pointer is not.
bool is_zero(const void* number, cudaDataType type);
/// The work of one of blas_routines on numbers of this type, with its sizes still to be given.
BlasWork work_on(std::string_view routine, cudaDataType type);

/// The memory of one operand that a call goes through.
struct Access {
  const void* address = nullptr;
  double bytes = 0;
  double passes = 1; ///< 2 if it is read and written.
};

/// One call that may launch a kernel. It keeps the first fault that it is told of, and then launches nothing.
class BlasCall {
public:
  /// `function` must last as long as the program.
  BlasCall(const char* function, cudaStream_t stream) : function_(function), stream_(stream) {}

  void require(bool holds, cublasStatus_t failure = CUBLAS_STATUS_INVALID_VALUE) {
    if (!holds && !has_failed())
      status_ = failure;
  }
  bool has_failed() const { return status_ != CUBLAS_STATUS_SUCCESS; }
  cublasStatus_t status() const { return status_; }
  cudaStream_t stream() const { return stream_; }

  /// Ends the run, because the call asks for `feature`.
  [[noreturn]] void refuse(const char* feature) const;
  /// Names an operand that the kernel writes.
  void writes(const Operand& operand);
  /// Names memory that the kernel reads beside its accesses.
  void reads(const void* address);
  /// Queues the kernel, unless the call has failed or has nothing to do.
  cublasStatus_t launch(BlasWork work, std::initializer_list<Access> accesses);

private:
  const char* function_;
  cudaStream_t stream_;
  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
  LaunchPointers pointers_{.are_all = true};
};

/// Runs `body` on the runtime. cuBLAS reports the runtime's faults as `failure`.
template <class Body>
cublasStatus_t on_runtime(cublasStatus_t failure, const Body& body) {
  return api(body) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : failure;
}

/// The current device's compute capability, as 89 for 8.9.
int capability();

} // namespace nodetwin::live::blas

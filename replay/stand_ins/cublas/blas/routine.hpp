#pragma once

#include "replay/stand_ins/cublas/lt/blas_call.hpp"

#include <algorithm>
#include <type_traits>

struct cublasContext { // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  int multiprocessors = 0;
};

namespace nodetwin::live::blas {

/// The part of a math mode that chooses the units.
inline int units_of(cublasMath_t mode) {
  return mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
}

/// A call that takes a handle, with the checks that BLAS makes of its arguments.
class Routine : public BlasCall {
public:
  Routine(cublasHandle_t handle, const char* function)
      : BlasCall(function, handle != nullptr ? handle->stream : nullptr),
        settings_(handle != nullptr ? *handle : cublasContext{}) {
    require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
  }

  bool has_scalars_on_host() const { return settings_.pointer_mode == CUBLAS_POINTER_MODE_HOST; }
  bool allows_tf32() const {
    const int units = units_of(settings_.math_mode);
    return units == CUBLAS_TF32_TENSOR_OP_MATH || units == CUBLAS_TENSOR_OP_MATH;
  }
  bool is_pedantic() const { return units_of(settings_.math_mode) == CUBLAS_PEDANTIC_MATH; }
  /// Whether a scalar, such as beta, is known to be 0. One on the device is not known.
  bool knows_as_zero(const Operand& scalar) const {
    return !has_failed() && has_scalars_on_host() && is_zero(scalar.address, scalar.type);
  }

  bool transposes(cublasOperation_t operation) {
    require(static_cast<unsigned>(operation) <= CUBLAS_OP_C);
    return operation != CUBLAS_OP_N;
  }
  bool is_left(cublasSideMode_t side) {
    require(static_cast<unsigned>(side) <= CUBLAS_SIDE_RIGHT);
    return side == CUBLAS_SIDE_LEFT;
  }
  void require_triangle(cublasFillMode_t half, cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT) {
    require(static_cast<unsigned>(half) <= CUBLAS_FILL_MODE_UPPER);
    require(static_cast<unsigned>(diagonal) <= CUBLAS_DIAG_UNIT);
  }
  void require_sizes(std::initializer_list<Size> sizes) { require(std::min(sizes) >= 0); }
  void require_rows(const Operand& matrix, Size rows) { require(matrix.step >= std::max<Size>(1, rows)); }
  void require_scalar(const Operand& scalar) { require(scalar.address != nullptr); }

private:
  cublasContext settings_;
};

/// Work whose result is `m` by `n`, and whose sums have `k` terms.
BlasWork sized_work(std::string_view routine, cudaDataType type, Size m, Size n, Size k, Size batch = 1);

/// How often a call goes through an operand.
inline constexpr double once = 1;
inline constexpr double read_and_written = 2;

/// `copies` is how many matrices a batch has, or 0.5 for a triangle.
Access matrix_access(const Operand& matrix, Size rows, Size columns, double passes = once, double copies = 1);
Access vector_access(const Operand& vector, Size length, double passes = once, double copies = 1);
inline constexpr double triangle = 0.5;

template <class Number>
constexpr cudaDataType type_of() {
  if constexpr (std::is_same_v<Number, float>)
    return CUDA_R_32F;
  else if constexpr (std::is_same_v<Number, double>)
    return CUDA_R_64F;
  else if constexpr (std::is_same_v<Number, cuComplex>)
    return CUDA_C_32F;
  else if constexpr (std::is_same_v<Number, cuDoubleComplex>)
    return CUDA_C_64F;
  else if constexpr (std::is_same_v<Number, __half>)
    return CUDA_R_16F;
  else if constexpr (std::is_same_v<Number, __nv_bfloat16>)
    return CUDA_R_16BF;
  else
    return std::is_same_v<Number, int> ? CUDA_R_32I : CUDA_R_64I;
}

/// An argument of a call whose name gives the type: numbers, or a batch's table of pointers to them.
template <class Pointee>
Operand typed(const Pointee* address, Size step = 1) {
  using Number = std::remove_cv_t<std::remove_pointer_t<Pointee>>;
  return {static_cast<const void*>(address), type_of<Number>(), step, std::is_pointer_v<Pointee>};
}

} // namespace nodetwin::live::blas

/// A routine's arguments are written once, as a macro of its name, its type of sizes and its types of numbers. These
/// define its forms.
#define NODETWIN_SIZES(ROUTINE, name, ...)                                                                             \
  ROUTINE(cublas##name, int, __VA_ARGS__) ROUTINE(cublas##name##_64, std::int64_t, __VA_ARGS__)
/// Each form gets its type of numbers, and the real type within that.
#define NODETWIN_REAL_FORMS(ROUTINE, name)                                                                             \
  NODETWIN_SIZES(ROUTINE, S##name, float, float) NODETWIN_SIZES(ROUTINE, D##name, double, double)
#define NODETWIN_COMPLEX_FORMS(ROUTINE, name)                                                                          \
  NODETWIN_SIZES(ROUTINE, C##name, cuComplex, float) NODETWIN_SIZES(ROUTINE, Z##name, cuDoubleComplex, double)
#define NODETWIN_ALL_FORMS(ROUTINE, name) NODETWIN_REAL_FORMS(ROUTINE, name) NODETWIN_COMPLEX_FORMS(ROUTINE, name)
/// For a routine whose second type is that of a scalar: these are the forms in which it is not made real.
#define NODETWIN_PLAIN_FORMS(ROUTINE, name)                                                                            \
  NODETWIN_REAL_FORMS(ROUTINE, name)                                                                                   \
  NODETWIN_SIZES(ROUTINE, C##name, cuComplex, cuComplex)                                                               \
  NODETWIN_SIZES(ROUTINE, Z##name, cuDoubleComplex, cuDoubleComplex)

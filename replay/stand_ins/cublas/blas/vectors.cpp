#include "replay/stand_ins/cublas/blas/routine.hpp"

#include <cstring>
#include <optional>

/// Level 1 of BLAS.

namespace nodetwin::live::blas {

namespace {

/// How often a routine goes through each of its vectors.
struct VectorMap {
  std::string_view routine;
  double x_passes;
  double y_passes;
};

constexpr VectorMap scal{"scal", read_and_written, 0};
constexpr VectorMap axpy{"axpy", once, read_and_written};
constexpr VectorMap copying{"copy", once, once};
constexpr VectorMap swapping{"swap", read_and_written, read_and_written};
constexpr VectorMap rot{"rot", read_and_written, read_and_written};

void require_vector_types(Routine& call, const Operand& x, const std::optional<Operand>& y) {
  constexpr std::array types{CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  call.require(std::ranges::count(types, x.type) > 0 && (!y || y->type == x.type), CUBLAS_STATUS_NOT_SUPPORTED);
}

/// BLAS does nothing with a lone vector whose increment is not positive.
Size length_of(Size n, const Operand& x, const std::optional<Operand>& y) {
  return n > 0 && (y || x.step > 0) ? n : 0;
}

cublasStatus_t map_vectors(Routine call, const VectorMap& map, Size n, const Operand& x,
                           const std::optional<Operand>& y = std::nullopt) {
  require_vector_types(call, x, y);
  const BlasWork work = sized_work(map.routine, x.type, length_of(n, x, y), 1, 1);
  if (map.x_passes == read_and_written)
    call.writes(x);
  if (y)
    call.writes(*y);
  return call.launch(work, {vector_access(x, n, map.x_passes), y ? vector_access(*y, n, map.y_passes) : Access{}});
}

template <class Number>
void store(void* into, const Number& number) {
  std::memcpy(into, &number, sizeof number);
}

/// A complex result gets the value as its real part. An index counts from 1, and lies within its vector.
void write_result(void* into, cudaDataType type, double value, Size length) {
  const auto narrow = static_cast<float>(value);
  const auto index = [&] { return length > 0 ? std::clamp(value, 1.0, static_cast<double>(length)) : 0; };
  switch (type) {
  case CUDA_R_16F:
    return store(into, __float2half(narrow));
  case CUDA_R_16BF:
    return store(into, __float2bfloat16(narrow));
  case CUDA_R_32F:
    return store(into, narrow);
  case CUDA_C_32F:
    return store(into, cuComplex{narrow, 0});
  case CUDA_C_64F:
    return store(into, cuDoubleComplex{value, 0});
  case CUDA_R_32I:
    return store(into, static_cast<int>(index()));
  case CUDA_R_64I:
    return store(into, static_cast<std::int64_t>(index()));
  default:
    return store(into, value);
  }
}

/// Results looks only at small allocations, but this is known to be a result wherever it lies.
void warn_of_hidden_result(const Operand& result) {
  const Api runtime;
  const Allocation* memory = runtime.state.memory.find(result.address);
  if (memory != nullptr && memory->space != Space::Device && memory->bytes > largest_result_bytes)
    runtime.link.warn_once(
        "cuBLAS leaves a result in over 4 KiB of managed or pinned memory, where --kernel-results does "
        "not reach it. A program that reads it may take another path than on a real GPU");
}

/// Of a function that takes one vector, such as cublasDznrm2 or cublasAsumEx.
constexpr std::string_view reduction_in(std::string_view function) {
  if (function.find("rm2") != std::string_view::npos)
    return "nrm2";
  return function.find("sum") != std::string_view::npos ? "asum" : "iamax";
}

/// A result on the host is downloaded, and the call waits for it.
cublasStatus_t reduce(Routine call, std::string_view routine, Size n, const Operand& x, const std::optional<Operand>& y,
                      const Operand& result) {
  require_vector_types(call, x, y);
  call.require_scalar(result);
  call.require(bytes_in(result.type) > 1 || result.type == CUDA_R_64I, CUBLAS_STATUS_NOT_SUPPORTED);
  const Size length = length_of(n, x, y);
  if (!call.has_failed() && !call.has_scalars_on_host()) {
    call.writes(result);
    warn_of_hidden_result(result);
  }
  if (length > 0)
    call.launch(sized_work(routine, x.type, 1, 1, n),
                {vector_access(x, n), y && y->address != x.address ? vector_access(*y, n) : Access{}});
  if (call.has_failed() || !call.has_scalars_on_host())
    return call.status();
  return on_runtime(CUBLAS_STATUS_INTERNAL_ERROR, [&](Api& runtime) {
    double value = 0;
    if (length > 0) {
      const auto device = static_cast<std::int16_t>(runtime.running_stream(call.stream()).device);
      const Request download{
          .verb = Verb::Copy, .flags = Pageable | Warm, .device = device, .peer = in_ram, .count = sizeof value};
      runtime.submit(call.stream(), {download}, true);
      value = runtime.read_result().value_or(0);
    }
    write_result(const_cast<void*>(result.address), result.type, value, length);
  });
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODETWIN_SCAL(name, Int, Number, Scalar)                                                                       \
  cublasStatus_t name(cublasHandle_t handle, Int n, const Scalar*, Number* x, Int incx) {                              \
    return map_vectors({handle, #name}, scal, n, typed(x, incx));                                                      \
  }
#define NODETWIN_AXPY(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, Int n, const Number*, const Number* x, Int incx, Number* y, Int incy) {   \
    return map_vectors({handle, #name}, axpy, n, typed(x, incx), typed(y, incy));                                      \
  }
#define NODETWIN_COPY(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, Int n, const Number* x, Int incx, Number* y, Int incy) {                  \
    return map_vectors({handle, #name}, copying, n, typed(x, incx), typed(y, incy));                                   \
  }
#define NODETWIN_SWAP(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, Int n, Number* x, Int incx, Number* y, Int incy) {                        \
    return map_vectors({handle, #name}, swapping, n, typed(x, incx), typed(y, incy));                                  \
  }
#define NODETWIN_ROT(name, Int, Number, Real)                                                                          \
  cublasStatus_t name(cublasHandle_t handle, Int n, Number* x, Int incx, Number* y, Int incy, const Real*,             \
                      const Number*) {                                                                                 \
    return map_vectors({handle, #name}, rot, n, typed(x, incx), typed(y, incy));                                       \
  }
#define NODETWIN_DOT(name, Int, Number, Real)                                                                          \
  cublasStatus_t name(cublasHandle_t handle, Int n, const Number* x, Int incx, const Number* y, Int incy,              \
                      Number* result) {                                                                                \
    return reduce({handle, #name}, "dot", n, typed(x, incx), typed(y, incy), typed(result));                           \
  }
#define NODETWIN_NORM(name, Int, Number, Result)                                                                       \
  cublasStatus_t name(cublasHandle_t handle, Int n, const Number* x, Int incx, Result* result) {                       \
    return reduce({handle, #name}, reduction_in(#name), n, typed(x, incx), std::nullopt, typed(result));               \
  }
#define NODETWIN_INDEX(name, Int, Number) NODETWIN_NORM(name, Int, Number, Int)
#define NODETWIN_NORM_FORMS(name)                                                                                      \
  NODETWIN_REAL_FORMS(NODETWIN_NORM, name)                                                                             \
  NODETWIN_SIZES(NODETWIN_NORM, Sc##name, cuComplex, float)                                                            \
  NODETWIN_SIZES(NODETWIN_NORM, Dz##name, cuDoubleComplex, double)
#define NODETWIN_INDEX_FORMS(name)                                                                                     \
  NODETWIN_SIZES(NODETWIN_INDEX, Is##name, float)                                                                      \
  NODETWIN_SIZES(NODETWIN_INDEX, Id##name, double)                                                                     \
  NODETWIN_SIZES(NODETWIN_INDEX, Ic##name, cuComplex)                                                                  \
  NODETWIN_SIZES(NODETWIN_INDEX, Iz##name, cuDoubleComplex)

#define NODETWIN_SCAL_EX(name, Int, Type)                                                                              \
  cublasStatus_t name(cublasHandle_t handle, Int n, const void*, Type, void* x, Type x_type, Int incx, Type) {         \
    return map_vectors({handle, #name}, scal, n, {x, x_type, incx});                                                   \
  }
#define NODETWIN_AXPY_EX(name, Int, Type)                                                                              \
  cublasStatus_t name(cublasHandle_t handle, Int n, const void*, Type, const void* x, Type x_type, Int incx, void* y,  \
                      Type y_type, Int incy, Type) {                                                                   \
    return map_vectors({handle, #name}, axpy, n, {x, x_type, incx}, Operand{y, y_type, incy});                         \
  }
#define NODETWIN_DOT_EX(name, Int, Type)                                                                               \
  cublasStatus_t name(cublasHandle_t handle, Int n, const void* x, Type x_type, Int incx, const void* y, Type y_type,  \
                      Int incy, void* result, Type result_type, Type) {                                                \
    return reduce({handle, #name}, "dot", n, {x, x_type, incx}, Operand{y, y_type, incy}, {result, result_type});      \
  }
#define NODETWIN_NORM_EX(name, Int, Type)                                                                              \
  cublasStatus_t name(cublasHandle_t handle, Int n, const void* x, Type x_type, Int incx, void* result,                \
                      Type result_type, Type) {                                                                        \
    return reduce({handle, #name}, reduction_in(#name), n, {x, x_type, incx}, std::nullopt, {result, result_type});    \
  }
#define NODETWIN_INDEX_EX(name, Int, Type)                                                                             \
  cublasStatus_t name(cublasHandle_t handle, Int n, const void* x, Type x_type, Int incx, Int* result) {               \
    return reduce({handle, #name}, "iamax", n, {x, x_type, incx}, std::nullopt, typed(result));                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
extern "C" {
NODETWIN_PLAIN_FORMS(NODETWIN_SCAL, scal_v2)
NODETWIN_SIZES(NODETWIN_SCAL, Csscal_v2, cuComplex, float)
NODETWIN_SIZES(NODETWIN_SCAL, Zdscal_v2, cuDoubleComplex, double)
NODETWIN_ALL_FORMS(NODETWIN_AXPY, axpy_v2)
NODETWIN_ALL_FORMS(NODETWIN_COPY, copy_v2)
NODETWIN_ALL_FORMS(NODETWIN_SWAP, swap_v2)
NODETWIN_ALL_FORMS(NODETWIN_ROT, rot_v2)
NODETWIN_REAL_FORMS(NODETWIN_DOT, dot_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_DOT, dotu_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_DOT, dotc_v2)
NODETWIN_NORM_FORMS(nrm2_v2)
NODETWIN_NORM_FORMS(asum_v2)
NODETWIN_INDEX_FORMS(amax_v2)
NODETWIN_INDEX_FORMS(amin_v2)
NODETWIN_SIZES(NODETWIN_SCAL_EX, ScalEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_AXPY_EX, AxpyEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_DOT_EX, DotEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_DOT_EX, DotcEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_NORM_EX, Nrm2Ex, cudaDataType)
NODETWIN_SIZES(NODETWIN_NORM_EX, AsumEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_INDEX_EX, IamaxEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_INDEX_EX, IaminEx, cudaDataType)
}
// clang-format on

} // namespace nodetwin::live::blas

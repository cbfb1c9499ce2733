#include "replay/stand_ins/cublas/blas/routine.hpp"
#include "replay/stand_ins/cublas/lt/product.hpp"

#include <optional>

/// The forms of gemm.

namespace nodetwin::live::blas {

namespace {

struct GemmSizes {
  cublasOperation_t a_operation;
  cublasOperation_t b_operation;
  Size m;
  Size n;
  Size k;
};

/// What only some forms have.
struct GemmOptions {
  Size count = 1;
  std::optional<long long> a_stride{};
  std::optional<long long> b_stride{};
  std::optional<cublasComputeType_t> computing{};
  cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT;
  bool is_gauss = false;
};

cublasComputeType_t usual_computing(cudaDataType type) {
  if (type == CUDA_R_16F)
    return CUBLAS_COMPUTE_16F;
  return type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

/// The handle's math mode, and the algorithms named TENSOR_OP, change a compute type that leaves the units open.
cublasComputeType_t computing_in_mode(const Routine& call, cublasComputeType_t asked, cublasGemmAlgo_t algorithm) {
  const bool names_matrix_units =
      algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP;
  if (asked == CUBLAS_COMPUTE_16F && call.is_pedantic())
    return CUBLAS_COMPUTE_16F_PEDANTIC;
  if (asked != CUBLAS_COMPUTE_32F)
    return asked;
  if (call.is_pedantic())
    return CUBLAS_COMPUTE_32F_PEDANTIC;
  return call.allows_tf32() || names_matrix_units ? CUBLAS_COMPUTE_32F_FAST_TF32 : asked;
}

cudaDataType scalar_type(cublasComputeType_t computing, cudaDataType result) {
  if (computing == CUBLAS_COMPUTE_16F || computing == CUBLAS_COMPUTE_16F_PEDANTIC)
    return CUDA_R_16F;
  return bytes_in(result) < bytes_in(CUDA_R_32F) ? CUDA_R_32F : result;
}

cublasStatus_t gemm(Routine call, const GemmSizes& sizes, const void* alpha, const Operand& a, const Operand& b,
                    const void* beta, const Operand& c, const GemmOptions& options = {}) {
  const cublasComputeType_t asked = options.computing.value_or(usual_computing(c.type));
  Product product{.transposes_a = call.transposes(sizes.a_operation),
                  .transposes_b = call.transposes(sizes.b_operation),
                  .m = sizes.m,
                  .n = sizes.n,
                  .k = sizes.k,
                  .a = a,
                  .b = b,
                  .d = c,
                  .batch = options.count,
                  .shares_a = options.a_stride == 0,
                  .shares_b = options.b_stride == 0,
                  .computing = computing_in_mode(call, asked, options.algorithm),
                  .is_gauss = options.is_gauss};
  call.require_sizes({sizes.m, sizes.n, sizes.k, options.count});
  call.require_rows(a, product.transposes_a ? sizes.k : sizes.m);
  call.require_rows(b, product.transposes_b ? sizes.n : sizes.k);
  call.require_rows(c, sizes.m);
  if (std::min({sizes.m, sizes.n, options.count}) == 0)
    return call.status();
  call.require(alpha != nullptr && beta != nullptr && c.address != nullptr);
  // Only cuBLASLt takes fp8 and fp4, and gives int8.
  const bool has_narrow_floats = bytes_in(a.type) <= 1 && a.type != CUDA_R_8I;
  call.require(!has_narrow_floats);
  call.require(bytes_in(c.type) > 1, CUBLAS_STATUS_NOT_SUPPORTED);
  require_supported(call, product);

  const cudaDataType scalars = scalar_type(asked, c.type);
  product.reads_c = !call.knows_as_zero({beta, scalars});
  if (call.knows_as_zero({alpha, scalars}))
    product.k = 0;
  return launch_product(call, product);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODETWIN_GEMM_START(Int)                                                                                       \
  cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, Int m, Int n, Int k
#define NODETWIN_CALL_GEMM(name, ...) gemm({handle, #name}, {a_operation, b_operation, m, n, k}, __VA_ARGS__)

#define NODETWIN_GEMM(name, Int, Number, gauss)                                                                        \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const Number* alpha, const Number* a, Int lda, const Number* b,        \
                      Int ldb, const Number* beta, Number* c, Int ldc) {                                               \
    return NODETWIN_CALL_GEMM(name, alpha, typed(a, lda), typed(b, ldb), beta, typed(c, ldc), {.is_gauss = gauss});    \
  }
#define NODETWIN_GEMM_BATCHED(name, Int, Number, gauss)                                                                \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const Number* alpha, const Number* const* a, Int lda,                  \
                      const Number* const* b, Int ldb, const Number* beta, Number* const* c, Int ldc, Int count) {     \
    return NODETWIN_CALL_GEMM(name, alpha, typed(a, lda), typed(b, ldb), beta, typed(c, ldc),                          \
                              {.count = count, .is_gauss = gauss});                                                    \
  }
#define NODETWIN_GEMM_STRIDED(name, Int, Number, gauss)                                                                \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const Number* alpha, const Number* a, Int lda, long long a_stride,     \
                      const Number* b, Int ldb, long long b_stride, const Number* beta, Number* c, Int ldc, long long, \
                      Int count) {                                                                                     \
    return NODETWIN_CALL_GEMM(name, alpha, typed(a, lda), typed(b, ldb), beta, typed(c, ldc),                          \
                              {.count = count, .a_stride = a_stride, .b_stride = b_stride, .is_gauss = gauss});        \
  }
#define NODETWIN_GEMM_FORMS(name, plain_name, ...)                                                                     \
  NODETWIN_SIZES(NODETWIN_GEMM, plain_name, __VA_ARGS__)                                                               \
  NODETWIN_SIZES(NODETWIN_GEMM_BATCHED, name##Batched, __VA_ARGS__)                                                    \
  NODETWIN_SIZES(NODETWIN_GEMM_STRIDED, name##StridedBatched, __VA_ARGS__)

#define NODETWIN_SINGLE_GEMM_EX(name, Int, Scalar, Type)                                                               \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const Scalar* alpha, const void* a, Type a_type, Int lda,              \
                      const void* b, Type b_type, Int ldb, const Scalar* beta, void* c, Type c_type, Int ldc) {        \
    return NODETWIN_CALL_GEMM(name, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc},                 \
                              {.computing = CUBLAS_COMPUTE_32F});                                                      \
  }
#define NODETWIN_GEMM_EX(name, Int, Type)                                                                              \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const void* alpha, const void* a, Type a_type, Int lda, const void* b, \
                      Type b_type, Int ldb, const void* beta, void* c, Type c_type, Int ldc,                           \
                      cublasComputeType_t computing, cublasGemmAlgo_t algorithm) {                                     \
    return NODETWIN_CALL_GEMM(name, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc},                 \
                              {.computing = computing, .algorithm = algorithm});                                       \
  }
#define NODETWIN_GEMM_BATCHED_EX(name, Int, Type)                                                                      \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const void* alpha, const void* const* a, Type a_type, Int lda,         \
                      const void* const* b, Type b_type, Int ldb, const void* beta, void* const* c, Type c_type,       \
                      Int ldc, Int count, cublasComputeType_t computing, cublasGemmAlgo_t algorithm) {                 \
    return NODETWIN_CALL_GEMM(name, alpha, {a, a_type, lda, true}, {b, b_type, ldb, true}, beta,                       \
                              {c, c_type, ldc, true},                                                                  \
                              {.count = count, .computing = computing, .algorithm = algorithm});                       \
  }
#define NODETWIN_GEMM_STRIDED_EX(name, Int, Type)                                                                      \
  cublasStatus_t name(NODETWIN_GEMM_START(Int), const void* alpha, const void* a, Type a_type, Int lda,                \
                      long long a_stride, const void* b, Type b_type, Int ldb, long long b_stride, const void* beta,   \
                      void* c, Type c_type, Int ldc, long long, Int count, cublasComputeType_t computing,              \
                      cublasGemmAlgo_t algorithm) {                                                                    \
    return NODETWIN_CALL_GEMM(name, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta, {c, c_type, ldc},                 \
                              {count, a_stride, b_stride, computing, algorithm});                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
extern "C" {
NODETWIN_GEMM_FORMS(Hgemm, Hgemm, __half, false)
NODETWIN_GEMM_FORMS(Sgemm, Sgemm_v2, float, false)
NODETWIN_GEMM_FORMS(Dgemm, Dgemm_v2, double, false)
NODETWIN_GEMM_FORMS(Cgemm, Cgemm_v2, cuComplex, false)
NODETWIN_GEMM_FORMS(Zgemm, Zgemm_v2, cuDoubleComplex, false)
NODETWIN_GEMM_FORMS(Cgemm3m, Cgemm3m, cuComplex, true)
NODETWIN_SIZES(NODETWIN_GEMM, Zgemm3m, cuDoubleComplex, true)
NODETWIN_SIZES(NODETWIN_SINGLE_GEMM_EX, SgemmEx, float, cudaDataType)
NODETWIN_SIZES(NODETWIN_SINGLE_GEMM_EX, CgemmEx, cuComplex, cudaDataType)
NODETWIN_SIZES(NODETWIN_GEMM_EX, GemmEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_GEMM_BATCHED_EX, GemmBatchedEx, cudaDataType)
NODETWIN_SIZES(NODETWIN_GEMM_STRIDED_EX, GemmStridedBatchedEx, cudaDataType)
}
// clang-format on

} // namespace nodetwin::live::blas

#include "replay/stand_ins/cublas/blas/routine.hpp"
#include "replay/stand_ins/cublas/lt/product.hpp"

#include <optional>

/// The routines of level 3 that take or give a symmetric or a triangular matrix.

namespace nodetwin::live::blas {

namespace {

/// `operation` and `side` are those of the matrix A.
BlasWork in_math_mode(const Routine& call, BlasWork work, cublasOperation_t operation,
                      cublasSideMode_t side = CUBLAS_SIDE_LEFT) {
  work.transposes_first = operation != CUBLAS_OP_N;
  work.is_on_the_right = side == CUBLAS_SIDE_RIGHT;
  if (work.type == NumberType::Fp32 && call.allows_tf32() && may_use_tf32())
    work.type = NumberType::Tf32;
  return work;
}

/// Adds a product to one half of C, or two for syr2k. Without `b`, both factors are A.
cublasStatus_t syrk(Routine call, cublasFillMode_t half, cublasOperation_t operation, Size n, Size k,
                    const Operand& alpha, const Operand& a, const std::optional<Operand>& b, const Operand& beta,
                    const Operand& c, std::string_view routine = "syrk") {
  call.require_triangle(half);
  const Size rows = call.transposes(operation) ? k : n;
  call.require_sizes({n, k});
  call.require_rows(a, rows);
  call.require_rows(b.value_or(a), rows);
  call.require_rows(c, n);
  if (n > 0) {
    call.require_scalar(alpha);
    call.require_scalar(beta);
  }
  call.writes(c);
  return call.launch(in_math_mode(call, sized_work(routine, c.type, n, n, k), operation),
                     {matrix_access(a, n, k), b ? matrix_access(*b, n, k) : Access{},
                      matrix_access(c, n, n, call.knows_as_zero(beta) ? once : read_and_written, triangle)});
}

/// Checks the arguments of a routine that has a square A on one side of B. Returns A's order.
Size order_beside(Routine& call, cublasSideMode_t side, Size m, Size n, const Operand& alpha, const Operand& a,
                  const Operand& b) {
  const Size order = call.is_left(side) ? m : n;
  call.require_sizes({m, n});
  call.require_rows(a, order);
  call.require_rows(b, m);
  if (m > 0 && n > 0)
    call.require_scalar(alpha);
  return order;
}

cublasStatus_t symm(Routine call, cublasSideMode_t side, cublasFillMode_t half, Size m, Size n, const Operand& alpha,
                    const Operand& a, const Operand& b, const Operand& beta, const Operand& c) {
  const Size order = order_beside(call, side, m, n, alpha, a, b);
  call.require_triangle(half);
  call.require_rows(c, m);
  if (m > 0 && n > 0)
    call.require_scalar(beta);
  call.writes(c);
  return call.launch(in_math_mode(call, sized_work("symm", c.type, m, n, order), CUBLAS_OP_N, side),
                     {matrix_access(a, order, order, once, triangle), matrix_access(b, m, n),
                      matrix_access(c, m, n, call.knows_as_zero(beta) ? once : read_and_written)});
}

/// How a triangular A stands beside B.
struct TriangleUse {
  cublasSideMode_t side;
  cublasFillMode_t half;
  cublasOperation_t operation;
  cublasDiagType_t diagonal;
};

Size order_beside(Routine& call, const TriangleUse& use, Size m, Size n, const Operand& alpha, const Operand& a,
                  const Operand& b) {
  call.require_triangle(use.half, use.diagonal);
  call.transposes(use.operation);
  return order_beside(call, use.side, m, n, alpha, a, b);
}

cublasStatus_t trmm(Routine call, const TriangleUse& use, Size m, Size n, const Operand& alpha, const Operand& a,
                    const Operand& b, const Operand& c) {
  const Size order = order_beside(call, use, m, n, alpha, a, b);
  call.require_rows(c, m);
  call.writes(c);
  return call.launch(in_math_mode(call, sized_work("trmm", c.type, m, n, order), use.operation, use.side),
                     {matrix_access(a, order, order, once, triangle), matrix_access(b, m, n), matrix_access(c, m, n)});
}

cublasStatus_t trsm(Routine call, const TriangleUse& use, Size m, Size n, const Operand& alpha, const Operand& a,
                    const Operand& b, Size count = 1) {
  const Size order = order_beside(call, use, m, n, alpha, a, b);
  call.require_sizes({count});
  const auto copies = static_cast<double>(count);
  call.writes(b);
  return call.launch(
      in_math_mode(call, sized_work("trsm", b.type, m, n, order, count), use.operation, use.side),
      {matrix_access(a, order, order, once, triangle * copies), matrix_access(b, m, n, read_and_written, copies)});
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODETWIN_SYRK(name, Int, Number, Scalar)                                                                       \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t operation, Int n, Int k,         \
                      const Scalar* alpha, const Number* a, Int lda, const Scalar* beta, Number* c, Int ldc) {         \
    return syrk({handle, #name}, half, operation, n, k, typed(alpha), typed(a, lda), std::nullopt, typed(beta),        \
                typed(c, ldc));                                                                                        \
  }
#define NODETWIN_SYRK_OF_TWO(name, Int, Number, Scalar, routine)                                                       \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t operation, Int n, Int k,         \
                      const Number* alpha, const Number* a, Int lda, const Number* b, Int ldb, const Scalar* beta,     \
                      Number* c, Int ldc) {                                                                            \
    return syrk({handle, #name}, half, operation, n, k, typed(alpha), typed(a, lda), typed(b, ldb), typed(beta),       \
                typed(c, ldc), routine);                                                                               \
  }
#define NODETWIN_SYRKX(...) NODETWIN_SYRK_OF_TWO(__VA_ARGS__, "syrk")
#define NODETWIN_SYR2K(...) NODETWIN_SYRK_OF_TWO(__VA_ARGS__, "syr2k")
#define NODETWIN_SYMM(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, Int m, Int n,               \
                      const Number* alpha, const Number* a, Int lda, const Number* b, Int ldb, const Number* beta,     \
                      Number* c, Int ldc) {                                                                            \
    return symm({handle, #name}, side, half, m, n, typed(alpha), typed(a, lda), typed(b, ldb), typed(beta),            \
                typed(c, ldc));                                                                                        \
  }
#define NODETWIN_TRIANGLE_START(Int, Number)                                                                           \
  cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t operation,                    \
      cublasDiagType_t diagonal, Int m, Int n, const Number *alpha
#define NODETWIN_TRMM(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(NODETWIN_TRIANGLE_START(Int, Number), const Number* a, Int lda, const Number* b, Int ldb,        \
                      Number* c, Int ldc) {                                                                            \
    return trmm({handle, #name}, {side, half, operation, diagonal}, m, n, typed(alpha), typed(a, lda), typed(b, ldb),  \
                typed(c, ldc));                                                                                        \
  }
#define NODETWIN_TRSM(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(NODETWIN_TRIANGLE_START(Int, Number), const Number* a, Int lda, Number* b, Int ldb) {            \
    return trsm({handle, #name}, {side, half, operation, diagonal}, m, n, typed(alpha), typed(a, lda), typed(b, ldb)); \
  }
#define NODETWIN_TRSM_BATCHED(name, Int, Number, Real)                                                                 \
  cublasStatus_t name(NODETWIN_TRIANGLE_START(Int, Number), const Number* const* a, Int lda, Number* const* b,         \
                      Int ldb, Int count) {                                                                            \
    return trsm({handle, #name}, {side, half, operation, diagonal}, m, n, typed(alpha), typed(a, lda), typed(b, ldb),  \
                count);                                                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
extern "C" {
NODETWIN_PLAIN_FORMS(NODETWIN_SYRK, syrk_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYRK, herk_v2)
NODETWIN_PLAIN_FORMS(NODETWIN_SYRKX, syrkx)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYRKX, herkx)
NODETWIN_PLAIN_FORMS(NODETWIN_SYR2K, syr2k_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYR2K, her2k_v2)
NODETWIN_ALL_FORMS(NODETWIN_SYMM, symm_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYMM, hemm_v2)
NODETWIN_ALL_FORMS(NODETWIN_TRMM, trmm_v2)
NODETWIN_ALL_FORMS(NODETWIN_TRSM, trsm_v2)
NODETWIN_ALL_FORMS(NODETWIN_TRSM_BATCHED, trsmBatched)
}
// clang-format on

} // namespace nodetwin::live::blas

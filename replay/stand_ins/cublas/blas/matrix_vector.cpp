#include "replay/stand_ins/cublas/blas/routine.hpp"

/// Level 2 of BLAS, and the two routines that go through matrices number by number.

namespace nodetwin::live::blas {

namespace {

/// The matrices of a batch.
struct MatrixBatch {
  Size count = 1;
  bool shares_matrix = false;
};

cublasStatus_t gemv(Routine call, cublasOperation_t operation, Size m, Size n, const Operand& alpha, const Operand& a,
                    const Operand& x, const Operand& beta, const Operand& y, MatrixBatch batch = {}) {
  const bool transposes = call.transposes(operation);
  call.require_sizes({m, n, batch.count});
  call.require_rows(a, m);
  const Size results = transposes ? n : m;
  const Size terms = transposes ? m : n;
  if (results == 0 || terms == 0)
    return call.status();
  call.require_scalar(alpha);
  call.require_scalar(beta);
  const auto copies = static_cast<double>(batch.count);
  call.writes(y);
  BlasWork work = sized_work("gemv", a.type, results, 1, terms, batch.count);
  work.transposes_first = transposes;
  return call.launch(work, {matrix_access(a, m, n, once, batch.shares_matrix ? 1 : copies),
                            vector_access(x, terms, once, copies),
                            vector_access(y, results, call.knows_as_zero(beta) ? once : read_and_written, copies)});
}

cublasStatus_t symv(Routine call, cublasFillMode_t half, Size n, const Operand& alpha, const Operand& a,
                    const Operand& x, const Operand& beta, const Operand& y) {
  call.require_triangle(half);
  call.require_sizes({n});
  call.require_rows(a, n);
  call.require(x.step != 0 && y.step != 0);
  if (n > 0) {
    call.require_scalar(alpha);
    call.require_scalar(beta);
  }
  call.writes(y);
  return call.launch(sized_work("symv", a.type, n, 1, n),
                     {matrix_access(a, n, n, once, triangle), vector_access(x, n),
                      vector_access(y, n, n > 0 && call.knows_as_zero(beta) ? once : read_and_written)});
}

/// trmv and trsv.
cublasStatus_t triangle_by_vector(Routine call, std::string_view routine, cublasFillMode_t half,
                                  cublasOperation_t operation, cublasDiagType_t diagonal, Size n, const Operand& a,
                                  const Operand& x) {
  call.require_triangle(half, diagonal);
  BlasWork work = sized_work(routine, a.type, n, 1, n);
  work.transposes_first = call.transposes(operation);
  call.require_sizes({n});
  call.require_rows(a, n);
  call.require(x.step != 0);
  call.writes(x);
  return call.launch(work, {matrix_access(a, n, n, once, triangle), vector_access(x, n, read_and_written)});
}

/// Adds an outer product to `part` of a matrix.
cublasStatus_t ger(Routine call, std::string_view routine, Size m, Size n, const Operand& alpha, const Operand& x,
                   const Operand& y, const Operand& a, double part = 1) {
  call.require_sizes({m, n});
  call.require_rows(a, m);
  call.require(x.step != 0 && y.step != 0);
  if (m > 0 && n > 0)
    call.require_scalar(alpha);
  call.writes(a);
  return call.launch(sized_work(routine, a.type, m, n, 1),
                     {matrix_access(a, m, n, read_and_written, part), vector_access(x, m), vector_access(y, n)});
}

cublasStatus_t syr(Routine call, std::string_view routine, cublasFillMode_t half, Size n, const Operand& alpha,
                   const Operand& x, const Operand& y, const Operand& a) {
  call.require_triangle(half);
  return ger(call, routine, n, n, alpha, x, y, a, triangle);
}

/// A matrix whose scalar is 0 is not read, so that the call copies or transposes the other.
cublasStatus_t geam(Routine call, cublasOperation_t a_operation, cublasOperation_t b_operation, Size m, Size n,
                    const Operand& alpha, const Operand& a, const Operand& beta, const Operand& b, const Operand& c) {
  call.require_sizes({m, n});
  call.require_rows(a, call.transposes(a_operation) ? n : m);
  call.require_rows(b, call.transposes(b_operation) ? n : m);
  call.require_rows(c, m);
  call.require_scalar(alpha);
  call.require_scalar(beta);
  const auto input = [&](const Operand& scalar, const Operand& matrix, cublasOperation_t operation) {
    if (call.knows_as_zero(scalar))
      return Access{};
    call.require(matrix.address != c.address || (operation == CUBLAS_OP_N && matrix.step == c.step));
    return matrix_access(matrix, m, n);
  };
  const Access first = input(alpha, a, a_operation);
  const Access second = input(beta, b, b_operation);
  BlasWork work = sized_work("geam", c.type, m, n, 1);
  work.adds = first.bytes > 0 && second.bytes > 0;
  work.transposes_first =
      (first.bytes > 0 && a_operation != CUBLAS_OP_N) || (second.bytes > 0 && b_operation != CUBLAS_OP_N);
  call.writes(c);
  return call.launch(work, {matrix_access(c, m, n), first, second});
}

cublasStatus_t dgmm(Routine call, cublasSideMode_t side, Size m, Size n, const Operand& a, const Operand& x,
                    const Operand& c) {
  call.require_sizes({m, n});
  call.require_rows(a, m);
  call.require_rows(c, m);
  call.writes(c);
  BlasWork work = sized_work("dgmm", c.type, m, n, 1);
  work.is_on_the_right = !call.is_left(side);
  return call.launch(work,
                     {matrix_access(a, m, n), vector_access(x, work.is_on_the_right ? n : m), matrix_access(c, m, n)});
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODETWIN_GEMV(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t operation, Int m, Int n, const Number* alpha,           \
                      const Number* a, Int lda, const Number* x, Int incx, const Number* beta, Number* y, Int incy) {  \
    return gemv({handle, #name}, operation, m, n, typed(alpha), typed(a, lda), typed(x, incx), typed(beta),            \
                typed(y, incy));                                                                                       \
  }
#define NODETWIN_MIXED_GEMV_BATCHED(name, Int, In, Scalar, Out)                                                        \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t operation, Int m, Int n, const Scalar* alpha,           \
                      const In* const* a, Int lda, const In* const* x, Int incx, const Scalar* beta, Out* const* y,    \
                      Int incy, Int count) {                                                                           \
    return gemv({handle, #name}, operation, m, n, typed(alpha), typed(a, lda), typed(x, incx), typed(beta),            \
                typed(y, incy), {count});                                                                              \
  }
#define NODETWIN_MIXED_GEMV_STRIDED(name, Int, In, Scalar, Out)                                                        \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t operation, Int m, Int n, const Scalar* alpha,           \
                      const In* a, Int lda, long long a_stride, const In* x, Int incx, long long, const Scalar* beta,  \
                      Out* y, Int incy, long long, Int count) {                                                        \
    return gemv({handle, #name}, operation, m, n, typed(alpha), typed(a, lda), typed(x, incx), typed(beta),            \
                typed(y, incy), {count, a_stride == 0});                                                               \
  }
#define NODETWIN_GEMV_BATCHES(letters, ...)                                                                            \
  NODETWIN_SIZES(NODETWIN_MIXED_GEMV_BATCHED, letters##gemvBatched, __VA_ARGS__)                                       \
  NODETWIN_SIZES(NODETWIN_MIXED_GEMV_STRIDED, letters##gemvStridedBatched, __VA_ARGS__)
#define NODETWIN_SYMV(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, Int n, const Number* alpha, const Number* a,       \
                      Int lda, const Number* x, Int incx, const Number* beta, Number* y, Int incy) {                   \
    return symv({handle, #name}, half, n, typed(alpha), typed(a, lda), typed(x, incx), typed(beta), typed(y, incy));   \
  }
#define NODETWIN_TRIANGLE_BY_VECTOR(name, Int, Number, routine)                                                        \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t operation,                       \
                      cublasDiagType_t diagonal, Int n, const Number* a, Int lda, Number* x, Int incx) {               \
    return triangle_by_vector({handle, #name}, routine, half, operation, diagonal, n, typed(a, lda), typed(x, incx));  \
  }
#define NODETWIN_TRMV(name, Int, Number, Real) NODETWIN_TRIANGLE_BY_VECTOR(name, Int, Number, "trmv")
#define NODETWIN_TRSV(name, Int, Number, Real) NODETWIN_TRIANGLE_BY_VECTOR(name, Int, Number, "trsv")
#define NODETWIN_GER(name, Int, Number, Real)                                                                          \
  cublasStatus_t name(cublasHandle_t handle, Int m, Int n, const Number* alpha, const Number* x, Int incx,             \
                      const Number* y, Int incy, Number* a, Int lda) {                                                 \
    return ger({handle, #name}, "ger", m, n, typed(alpha), typed(x, incx), typed(y, incy), typed(a, lda));             \
  }
#define NODETWIN_SYR(name, Int, Number, Scalar)                                                                        \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, Int n, const Scalar* alpha, const Number* x,       \
                      Int incx, Number* a, Int lda) {                                                                  \
    return syr({handle, #name}, "syr", half, n, typed(alpha), typed(x, incx), typed(x, incx), typed(a, lda));          \
  }
#define NODETWIN_SYR2(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t half, Int n, const Number* alpha, const Number* x,       \
                      Int incx, const Number* y, Int incy, Number* a, Int lda) {                                       \
    return syr({handle, #name}, "syr2", half, n, typed(alpha), typed(x, incx), typed(y, incy), typed(a, lda));         \
  }
#define NODETWIN_GEAM(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, Int m,      \
                      Int n, const Number* alpha, const Number* a, Int lda, const Number* beta, const Number* b,       \
                      Int ldb, Number* c, Int ldc) {                                                                   \
    return geam({handle, #name}, a_operation, b_operation, m, n, typed(alpha), typed(a, lda), typed(beta),             \
                typed(b, ldb), typed(c, ldc));                                                                         \
  }
#define NODETWIN_DGMM(name, Int, Number, Real)                                                                         \
  cublasStatus_t name(cublasHandle_t handle, cublasSideMode_t side, Int m, Int n, const Number* a, Int lda,            \
                      const Number* x, Int incx, Number* c, Int ldc) {                                                 \
    return dgmm({handle, #name}, side, m, n, typed(a, lda), typed(x, incx), typed(c, ldc));                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
extern "C" {
NODETWIN_ALL_FORMS(NODETWIN_GEMV, gemv_v2)
NODETWIN_GEMV_BATCHES(S, float, float, float)
NODETWIN_GEMV_BATCHES(D, double, double, double)
NODETWIN_GEMV_BATCHES(C, cuComplex, cuComplex, cuComplex)
NODETWIN_GEMV_BATCHES(Z, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex)
NODETWIN_GEMV_BATCHES(HSH, __half, float, __half)
NODETWIN_GEMV_BATCHES(HSS, __half, float, float)
NODETWIN_GEMV_BATCHES(TST, __nv_bfloat16, float, __nv_bfloat16)
NODETWIN_GEMV_BATCHES(TSS, __nv_bfloat16, float, float)
NODETWIN_ALL_FORMS(NODETWIN_SYMV, symv_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYMV, hemv_v2)
NODETWIN_ALL_FORMS(NODETWIN_TRMV, trmv_v2)
NODETWIN_ALL_FORMS(NODETWIN_TRSV, trsv_v2)
NODETWIN_REAL_FORMS(NODETWIN_GER, ger_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_GER, geru_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_GER, gerc_v2)
NODETWIN_PLAIN_FORMS(NODETWIN_SYR, syr_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYR, her_v2)
NODETWIN_ALL_FORMS(NODETWIN_SYR2, syr2_v2)
NODETWIN_COMPLEX_FORMS(NODETWIN_SYR2, her2_v2)
NODETWIN_ALL_FORMS(NODETWIN_GEAM, geam)
NODETWIN_ALL_FORMS(NODETWIN_DGMM, dgmm)
}
// clang-format on

} // namespace nodetwin::live::blas

#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

/// The calls of cuBLAS that cublas_times.cpp times.
namespace timed_blas {

struct Type {
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t computing;
  std::size_t input_bytes;
  std::uint32_t kept_bits; ///< Of random words, so that they are numbers between -2 and 2.
  std::uint32_t set_bits;
};

inline const std::map<std::string, Type> types{
    {"fp64", {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, 8, 0x801FFFFF, 0x3FE00000}},
    {"c64", {CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F, 16, 0x801FFFFF, 0x3FE00000}},
    {"fp32", {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 4, 0x81FFFFFF, 0x3E000000}},
    {"c32", {CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F, 8, 0x81FFFFFF, 0x3E000000}},
    {"tf32", {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 4, 0x81FFFFFF, 0x3E000000}},
    {"fp32-as-fp16", {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F, 4, 0x81FFFFFF, 0x3E000000}},
    {"fp16", {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, 2, 0x8FFF8FFF, 0x30003000}},
    {"fp16-sums", {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F, 2, 0x8FFF8FFF, 0x30003000}},
    {"fp16-to-fp32", {CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 2, 0x8FFF8FFF, 0x30003000}},
    {"bf16", {CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, 2, 0x81FF81FF, 0x3E003E00}},
    {"int8", {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 1, 0xFFFFFFFF, 0}},
    {"fp8", {CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F, 1, 0x9F9F9F9F, 0x20202020}},
};

struct Case {
  std::string set;
  std::string routine;
  std::string type;
  std::string layout;
  int m = 0;
  int n = 0;
  int k = 0;
  int batch = 0;
  std::string way;
  int copies = 0;

  cublasOperation_t operation(std::size_t letter) const { return layout.at(letter) == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N; }
  cublasSideMode_t side() const { return layout[0] == 'R' ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT; }
  bool is_product() const { return routine == "gemm" || routine == "gemm-add" || routine == "lt"; }
  bool is_solve() const { return routine == "trsm" || routine == "trsv"; }
  bool multiplies_matrices() const { return std::min({m, n, k}) > 1; }
  bool is_of_vectors() const { return n == 1 && std::min(m, k) == 1; }
};

/// Throws any status but success, of the runtime or of cuBLAS.
inline void check(int status) {
  if (status != 0)
    throw status;
}

class Calls {
public:
  static constexpr std::size_t buffer_bytes = std::size_t{2} << 30U;

  explicit Calls(cudaStream_t stream) : stream_(stream) {
    check(cublasCreate(&blas_));
    check(cublasSetStream(blas_, stream_));
    check(cublasLtCreate(&lt_));
    check(cudaMalloc(&workspace_, workspace_bytes));
    for (void*& buffer : buffers_)
      check(cudaMalloc(&buffer, buffer_bytes));
  }

  const std::vector<void*>& buffers() const { return buffers_; }

  /// A batch of solves takes tables of pointers, which go into the workspace.
  void prepare(const Case& timed) {
    const bool needs_the_mode = timed.type == "tf32" && !timed.is_product();
    check(cublasSetMathMode(blas_, needs_the_mode ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
    if (timed.is_solve())
      make_triangles_solvable(timed);
    if (timed.routine != "trsm" || timed.batch == 1)
      return;
    const std::size_t number_bytes = types.at(timed.type).input_bytes;
    std::vector<char*> tables;
    tables.reserve(2 * static_cast<std::size_t>(timed.batch));
    for (int index = 0; index < timed.batch; ++index)
      tables.push_back(static_cast<char*>(buffers_[0]) + number_bytes * index * timed.k * timed.k);
    for (int index = 0; index < timed.batch; ++index)
      tables.push_back(static_cast<char*>(buffers_[1]) + number_bytes * index * timed.m * timed.n);
    check(cudaMemcpy(workspace_, tables.data(), tables.size() * sizeof(char*), cudaMemcpyHostToDevice));
  }

  /// `copy` chooses among the first operands.
  void make(const Case& timed, int copy) {
    const Type& type = types.at(timed.type);
    const std::size_t a_bytes = type.input_bytes * timed.m * timed.k * timed.batch;
    void* a = static_cast<char*>(buffers_[0]) + copy * a_bytes;
    if (timed.routine == "lt")
      check(matmul(timed, type, a));
    else if (timed.is_product())
      check(gemm(timed, type, a));
    else if (timed.type == "fp64")
      check(routine<double, double>(timed, a));
    else if (timed.type == "c64")
      check(routine<cuDoubleComplex, double>(timed, a));
    else if (timed.type == "c32")
      check(routine<cuComplex, float>(timed, a));
    else
      check(routine<float, float>(timed, a));
  }

private:
  static constexpr std::size_t workspace_bytes = 32U << 20U;
  static constexpr double zero_of_any_type[2]{};

  static const void* one_for(const Type& type) {
    static constexpr double wide[2]{1, 0};
    static constexpr float narrow[2]{1, 0};
    static constexpr int whole = 1;
    static constexpr std::uint16_t half = 0x3C00;
    switch (type.computing) {
    case CUBLAS_COMPUTE_64F:
      return wide;
    case CUBLAS_COMPUTE_32I:
      return &whole;
    case CUBLAS_COMPUTE_16F:
      return &half;
    default:
      return narrow;
    }
  }

  /// Solves with random triangles overflow, and dividing by what results is slower. These are nearly the identity.
  void make_triangles_solvable(const Case& timed) {
    constexpr double wide_scale[2]{1e-6, 0};
    constexpr float narrow_scale[2]{1e-6F, 0};
    const Type& type = types.at(timed.type);
    const void* scale = type.computing == CUBLAS_COMPUTE_64F ? static_cast<const void*>(wide_scale) : narrow_scale;
    const std::size_t order = timed.k;
    const std::size_t bytes = type.input_bytes;
    const auto numbers = static_cast<int>(order * order * timed.batch);
    check(cublasScalEx(blas_, numbers, scale, type.input, buffers_[0], type.input, 1, type.input));
    std::vector<char> ones(order * bytes);
    for (std::size_t row = 0; row < order; ++row)
      std::memcpy(&ones[row * bytes], one_for(type), bytes);
    check(cudaMemcpy(buffers_[2], ones.data(), ones.size(), cudaMemcpyHostToDevice));
    for (int index = 0; index < timed.batch; ++index)
      check(cudaMemcpy2DAsync(static_cast<char*>(buffers_[0]) + index * order * order * bytes, (order + 1) * bytes,
                              buffers_[2], bytes, bytes, order, cudaMemcpyDeviceToDevice, stream_));
  }

  cublasStatus_t gemm(const Case& timed, const Type& type, const void* a) {
    const void* one = one_for(type);
    const void* beta = timed.routine == "gemm-add" ? one : zero_of_any_type;
    const int m = timed.m;
    const int n = timed.n;
    const int k = timed.k;
    const int lda = timed.operation(0) == CUBLAS_OP_N ? m : k;
    const int ldb = timed.operation(1) == CUBLAS_OP_N ? k : n;
    if (timed.batch == 1)
      return cublasGemmEx(blas_, timed.operation(0), timed.operation(1), m, n, k, one, a, type.input, lda, buffers_[1],
                          type.input, ldb, beta, buffers_[2], type.output, m, type.computing, CUBLAS_GEMM_DEFAULT);
    return cublasGemmStridedBatchedEx(blas_, timed.operation(0), timed.operation(1), m, n, k, one, a, type.input, lda,
                                      1LL * m * k, buffers_[1], type.input, ldb, 1LL * k * n, beta, buffers_[2],
                                      type.output, m, 1LL * m * n, timed.batch, type.computing, CUBLAS_GEMM_DEFAULT);
  }

  /// Always TN, and of real numbers.
  cublasStatus_t matmul(const Case& timed, const Type& type, const void* a) {
    const cublasOperation_t transposed = CUBLAS_OP_T;
    const bool has_scalars_as_output = type.computing == CUBLAS_COMPUTE_64F || type.computing == CUBLAS_COMPUTE_32I;
    cublasLtMatmulDescOpaque_t product;
    cublasLtMatrixLayoutOpaque_t layouts[3];
    check(cublasLtMatmulDescInit(&product, type.computing, has_scalars_as_output ? type.output : CUDA_R_32F));
    check(cublasLtMatmulDescSetAttribute(&product, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, sizeof transposed));
    check(cublasLtMatrixLayoutInit(&layouts[0], type.input, timed.k, timed.m, timed.k));
    check(cublasLtMatrixLayoutInit(&layouts[1], type.input, timed.k, timed.n, timed.k));
    check(cublasLtMatrixLayoutInit(&layouts[2], type.output, timed.m, timed.n, timed.m));
    return cublasLtMatmul(lt_, &product, one_for(type), a, &layouts[0], buffers_[1], &layouts[1], zero_of_any_type,
                          buffers_[2], &layouts[2], buffers_[2], &layouts[2], nullptr, workspace_, workspace_bytes,
                          stream_);
  }

  /// Of a routine's S, D, C and Z forms, the one for these numbers.
  template <class Number, class... Forms>
  static auto pick(Forms... forms) {
    constexpr bool is_wide = std::is_same_v<Number, double> || std::is_same_v<Number, cuDoubleComplex>;
    return std::get<(std::is_class_v<Number> ? 2 : 0) + (is_wide ? 1 : 0)>(std::tuple{forms...});
  }
#define NODETWIN_PICK(name) pick<Number>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

  template <class Number, class Real>
  cublasStatus_t routine(const Case& timed, void* first) {
    auto* a = static_cast<Number*>(first);
    auto* b = static_cast<Number*>(buffers_[1]);
    auto* c = static_cast<Number*>(buffers_[2]);
    const auto* one = static_cast<const Number*>(one_for(types.at(timed.type)));
    if (timed.is_of_vectors())
      return level_1<Number, Real>(timed, one, a, b, c);
    return timed.multiplies_matrices() ? level_3(timed, one, a, b, c) : level_2(timed, one, a, b, c);
  }

  template <class Number, class Real>
  cublasStatus_t level_1(const Case& timed, const Number* one, Number* a, Number* b, Number* c) {
    const std::string& name = timed.routine;
    const int m = timed.m;
    // Each starts with a Number of either kind.
    alignas(Number) const Real minus_one[2]{-1, 0};
    const Real cosine = 0.6F;
    alignas(Number) const Real sine[2]{0.8F, 0};
    if (name == "axpy")
      return NODETWIN_PICK(axpy)(blas_, m, one, a, 1, b, 1);
    if (name == "scal")
      return NODETWIN_PICK(scal)(blas_, m, reinterpret_cast<const Number*>(minus_one), a, 1);
    if (name == "copy")
      return NODETWIN_PICK(copy)(blas_, m, a, 1, c, 1);
    if (name == "swap")
      return NODETWIN_PICK(swap)(blas_, m, a, 1, c, 1);
    if (name == "rot")
      return NODETWIN_PICK(rot)(blas_, m, a, 1, c, 1, &cosine, reinterpret_cast<const Number*>(sine));

    // A graph cannot wait for a result, so there it stays on the device.
    const bool stays = timed.way == "graph";
    Number on_host{};
    check(cublasSetPointerMode(blas_, stays ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    const cublasStatus_t status = reduction<Number, Real>(name, timed.k, a, b, stays ? c : &on_host);
    check(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_HOST));
    return status;
  }

  template <class Number, class Real>
  cublasStatus_t reduction(const std::string& name, int m, const Number* a, const Number* b, void* result) {
    if (name == "dot")
      return pick<Number>(cublasSdot, cublasDdot, cublasCdotc, cublasZdotc)(blas_, m, a, 1, b, 1,
                                                                            static_cast<Number*>(result));
    if (name == "nrm2")
      return pick<Number>(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2)(blas_, m, a, 1,
                                                                                static_cast<Real*>(result));
    if (name == "asum")
      return pick<Number>(cublasSasum, cublasDasum, cublasScasum, cublasDzasum)(blas_, m, a, 1,
                                                                                static_cast<Real*>(result));
    if (name == "iamax")
      return pick<Number>(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax)(blas_, m, a, 1,
                                                                                  static_cast<int*>(result));
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }

  /// Also geam and dgmm, which go through matrices number by number.
  template <class Number>
  cublasStatus_t level_2(const Case& timed, const Number* one, Number* a, Number* b, Number* c) {
    const std::string& name = timed.routine;
    const int m = timed.m;
    const int n = timed.n;
    const int k = timed.k;
    const Number zero{};
    const cublasOperation_t op = timed.operation(0);
    const int rows = op == CUBLAS_OP_N ? m : k;
    const int columns = op == CUBLAS_OP_N ? k : m;
    if (name == "gemv" && timed.batch > 1)
      return NODETWIN_PICK(gemvStridedBatched)(blas_, op, rows, columns, one, a, rows, 1LL * m * k, b, 1, k, &zero, c,
                                               1, m, timed.batch);
    if (name == "gemv")
      return NODETWIN_PICK(gemv)(blas_, op, rows, columns, one, a, rows, b, 1, &zero, c, 1);
    if (name == "symv")
      return NODETWIN_PICK(symv)(blas_, lower, m, one, a, m, b, 1, &zero, c, 1);
    if (name == "trmv")
      return NODETWIN_PICK(trmv)(blas_, lower, op, own_diagonal, m, a, m, b, 1);
    if (name == "trsv")
      return NODETWIN_PICK(trsv)(blas_, lower, op, own_diagonal, m, a, m, b, 1);
    if (name == "ger")
      return pick<Number>(cublasSger, cublasDger, cublasCgeru, cublasZgeru)(blas_, m, n, one, b, 1, c, 1, a, m);
    if (name == "geam")
      return NODETWIN_PICK(geam)(blas_, op, CUBLAS_OP_N, m, n, one, a, op == CUBLAS_OP_N ? m : n, &zero, b, m, c, m);
    if (name == "geam-add")
      return NODETWIN_PICK(geam)(blas_, op, CUBLAS_OP_N, m, n, one, a, op == CUBLAS_OP_N ? m : n, one, b, m, c, m);
    if (name == "dgmm")
      return NODETWIN_PICK(dgmm)(blas_, timed.side(), m, n, a, m, b, 1, c, m);
    if (name == "syr")
      return NODETWIN_PICK(syr)(blas_, lower, m, one, b, 1, a, m);
    if (name == "syr2")
      return NODETWIN_PICK(syr2)(blas_, lower, m, one, b, 1, c, 1, a, m);
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }

  template <class Number>
  cublasStatus_t level_3(const Case& timed, const Number* one, Number* a, Number* b, Number* c) {
    const std::string& name = timed.routine;
    const int m = timed.m;
    const int n = timed.n;
    const int k = timed.k;
    const Number zero{};
    const cublasOperation_t op = timed.operation(0);
    const int rows = op == CUBLAS_OP_N ? m : k;
    const cublasSideMode_t side = timed.side();
    auto* const* tables = static_cast<Number* const*>(workspace_);
    if (name == "syrk")
      return NODETWIN_PICK(syrk)(blas_, lower, op, m, k, one, a, rows, one, c, m);
    if (name == "syrkx")
      return NODETWIN_PICK(syrkx)(blas_, lower, op, m, k, one, a, rows, b, rows, one, c, m);
    if (name == "syr2k")
      return NODETWIN_PICK(syr2k)(blas_, lower, op, m, k, one, a, rows, b, rows, one, c, m);
    if (name == "symm")
      return NODETWIN_PICK(symm)(blas_, side, lower, m, n, one, a, k, b, m, &zero, c, m);
    if (name == "trmm")
      return NODETWIN_PICK(trmm)(blas_, side, lower, timed.operation(1), own_diagonal, m, n, one, a, k, b, m, c, m);
    if (name == "trsm" && timed.batch > 1)
      return NODETWIN_PICK(trsmBatched)(blas_, side, lower, timed.operation(1), own_diagonal, m, n, one, tables, k,
                                        tables + timed.batch, m, timed.batch);
    if (name == "trsm")
      return NODETWIN_PICK(trsm)(blas_, side, lower, timed.operation(1), own_diagonal, m, n, one, a, k, b, m);
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
#undef NODETWIN_PICK

  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  static constexpr cublasDiagType_t own_diagonal = CUBLAS_DIAG_NON_UNIT;

  cudaStream_t stream_;
  cublasHandle_t blas_ = nullptr;
  cublasLtHandle_t lt_ = nullptr;
  void* workspace_ = nullptr;
  std::vector<void*> buffers_ = std::vector<void*>(3);
};

} // namespace timed_blas

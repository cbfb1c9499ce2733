#include "replay/stand_ins/cublas/lt/attributes.hpp"
#include "replay/stand_ins/cublas/lt/product.hpp"

#include <array>
#include <bit>

/// cuBLASLt's product, and the heuristic for it. There is one algorithm, which stands for the best.

namespace nodetwin::live::blas {

namespace {

struct Layout {
  Operand operand{};
  Size rows = 0;
  Size columns = 0;
  Size batch = 1;
  bool is_by_rows = false;
  bool is_shared = false; ///< By all the products of a batch.
};

Layout read_layout(BlasCall& call, cublasLtMatrixLayout_t layout, const void* address) {
  const auto value = [&](int number) { return value_of(layout, number); };
  const Size order = value(CUBLASLT_MATRIX_LAYOUT_ORDER);
  if (order != CUBLASLT_ORDER_COL && order != CUBLASLT_ORDER_ROW)
    call.refuse("a matrix that is stored in tiles");
  if (value(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0)
    call.refuse("a planar complex matrix");
  const bool is_table = value(layout_batch_mode) != 0;
  const Layout read{.operand = {address, static_cast<cudaDataType>(value(CUBLASLT_MATRIX_LAYOUT_TYPE)),
                                value(CUBLASLT_MATRIX_LAYOUT_LD), is_table},
                    .rows = value(CUBLASLT_MATRIX_LAYOUT_ROWS),
                    .columns = value(CUBLASLT_MATRIX_LAYOUT_COLS),
                    .batch = static_cast<std::int32_t>(value(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)),
                    .is_by_rows = order == CUBLASLT_ORDER_ROW,
                    .is_shared = !is_table && value(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) == 0};
  call.require(layout != nullptr && read.rows >= 0 && read.columns >= 0 && read.batch >= 0);
  call.require(read.operand.step >= (read.is_by_rows ? read.columns : read.rows));
  return read;
}

/// What the program passes for A, B, C or D. The heuristic is given no addresses.
struct Given {
  cublasLtMatrixLayout_t layout = nullptr;
  const void* address = nullptr;
};

Product read_product(BlasCall& call, cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                     const std::array<Given, 4>& given) {
  call.require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
  call.require(description != nullptr);
  const Layout a = read_layout(call, given[0].layout, given[0].address);
  const Layout b = read_layout(call, given[1].layout, given[1].address);
  const Layout d = read_layout(call, given[3].layout, given[3].address);
  const Layout c = given[2].layout != nullptr ? read_layout(call, given[2].layout, given[2].address) : d;
  const bool transposes_a = value_of(description, CUBLASLT_MATMUL_DESC_TRANSA) != CUBLAS_OP_N;
  const bool transposes_b = value_of(description, CUBLASLT_MATMUL_DESC_TRANSB) != CUBLAS_OP_N;
  const Size k = transposes_a ? a.rows : a.columns;
  call.require((transposes_a ? a.columns : a.rows) == d.rows && (transposes_b ? b.rows : b.columns) == d.columns);
  call.require((transposes_b ? b.columns : b.rows) == k && c.rows == d.rows && c.columns == d.columns);
  call.require((a.batch == d.batch || a.batch == 1) && (b.batch == d.batch || b.batch == 1));
  // A matrix that is stored by rows is the transpose of one stored by columns.
  return {.transposes_a = transposes_a != a.is_by_rows,
          .transposes_b = transposes_b != b.is_by_rows,
          .m = d.rows,
          .n = d.columns,
          .k = k,
          .a = a.operand,
          .b = b.operand,
          .d = d.operand,
          .batch = d.batch,
          .shares_a = a.is_shared,
          .shares_b = b.is_shared,
          .computing = static_cast<cublasComputeType_t>(value_of(description, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE))};
}

bool has_zero_beta(cublasLtMatmulDesc_t description, const void* beta) {
  const Size mode = value_of(description, CUBLASLT_MATMUL_DESC_POINTER_MODE);
  if (mode != CUBLASLT_POINTER_MODE_HOST && mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
    return mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO;
  return is_zero(beta, static_cast<cudaDataType>(value_of(description, CUBLASLT_MATMUL_DESC_SCALE_TYPE)));
}

/// An epilogue may write beside D. Whether it reads or writes its bias and its auxiliary matrix is not looked at.
void note_side_outputs(BlasCall& call, cublasLtMatmulDesc_t description) {
  const auto address_of = [&](int attribute) { return std::bit_cast<const void*>(value_of(description, attribute)); };
  for (const int attribute : {CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER})
    call.writes({address_of(attribute), CUDA_R_32F});
  // As bytes, so that no value is written over them.
  for (const int attribute : {CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER})
    call.writes({address_of(attribute), CUDA_R_8U});
}

/// Its tiles alone would leave most of a GPU idle.
bool gains_by_split_sums(const Product& product) {
  constexpr double few_results = 512 * 512;
  constexpr Size long_sum = 4096;
  const double results =
      static_cast<double>(product.m) * static_cast<double>(product.n) * static_cast<double>(product.batch);
  return results <= few_results && product.k > long_sum;
}

cublasStatus_t judge(BlasCall& call, const Product& product, cublasLtMatmulHeuristicResult_t* result) {
  call.require(result != nullptr);
  require_supported(call, product);
  if (!call.has_failed()) {
    result->state = CUBLAS_STATUS_SUCCESS;
    result->workspaceSize = 0;
    result->wavesCount = 1;
  }
  return call.status();
}

} // namespace

} // namespace nodetwin::live::blas

using namespace nodetwin::live::blas;

extern "C" {

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  BlasCall call(__func__, stream);
  Product product =
      read_product(call, handle, description, {{{a_layout, a}, {b_layout, b}, {c_layout, c}, {d_layout, d}}});
  product.reads_c = !has_zero_beta(description, beta);
  call.require(alpha != nullptr && (beta != nullptr || !product.reads_c));
  call.require(d != nullptr || product.m == 0 || product.n == 0);
  note_side_outputs(call, description);
  if (product.reads_c)
    call.reads(c);
  if (workspace_bytes == 0 && !call.has_failed() && gains_by_split_sums(product))
    nodetwin::live::Api().link.warn_once("cublasLtMatmul gets no workspace for a small product with long sums. It "
                                         "cannot split them then, and may really be several times slower");
  return launch_product(call, product);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results, int* found) {
  BlasCall call(__func__, nullptr);
  const Product product = read_product(call, handle, description, {{{a}, {b}, {c}, {d}}});
  call.require(preference != nullptr && wanted > 0 && found != nullptr);
  judge(call, product, results);
  if (found != nullptr)
    *found = call.has_failed() ? 0 : 1;
  if (!call.has_failed())
    set_initial_values(&results->algo);
  return call.status();
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                       cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* algorithm,
                                       cublasLtMatmulHeuristicResult_t* result) {
  BlasCall call(__func__, nullptr);
  const Product product = read_product(call, handle, description, {{{a}, {b}, {c}, {d}}});
  call.require(algorithm != nullptr);
  return judge(call, product, result);
}
}

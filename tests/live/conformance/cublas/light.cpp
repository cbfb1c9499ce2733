#include "tests/live/conformance/cublas/blas.hpp"

#include <cublasLt.h>

#include <cstdint>

namespace conformance {
namespace {

/// A product of order 64, but for its sums.
struct LightProduct {
  LightProduct(cudaDataType input, cudaDataType output, int terms = 64, cublasOperation_t first = transposed) {
    cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSA, &first, sizeof first);
    cublasLtMatrixLayoutCreate(&a, input, terms, 64, terms);
    cublasLtMatrixLayoutCreate(&b, input, terms, 64, terms);
    cublasLtMatrixLayoutCreate(&c, output, 64, 64, 64);
  }

  cublasLtMatmulDesc_t description = nullptr;
  cublasLtMatrixLayout_t a = nullptr;
  cublasLtMatrixLayout_t b = nullptr;
  cublasLtMatrixLayout_t c = nullptr;
};

void observe_descriptors(cublasLtHandle_t light) {
  const auto [description, a, b, c] = LightProduct(CUDA_R_16F, CUDA_R_16F);
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatmulPreferenceCreate(&preference);
  std::int32_t value = 0;
  std::int64_t wide = 0;
  std::size_t bytes = 0;
  cublasLtMatmulDescGetAttribute(description, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, &value, 4, &bytes);
  documented("the usual type of a bias", value, -1);
  cublasLtMatmulPreferenceGetAttribute(preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, &value, 4, &bytes);
  documented("the usual alignment", value, 256);
  cublasLtMatrixLayoutGetAttribute(a, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, &bytes);
  documented("the size of a leading dimension", bytes, 8);
  DOCUMENTED_STATUS(INVALID_VALUE,
                    cublasLtMatmulDescGetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSA, &wide, 8, &bytes));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasLtMatmulPreferenceSetAttribute(
                                       preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &value, 4));

  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  DOCUMENTED_STATUS(SUCCESS,
                    cublasLtMatmulAlgoGetHeuristic(light, description, a, b, c, c, preference, 1, &best, &found));
  documented("algorithms", found, 1);
  DOCUMENTED_STATUS(
      SUCCESS, cublasLtMatmulAlgoConfigGetAttribute(&best.algo, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &value, 4, &bytes));
  DOCUMENTED_STATUS(SUCCESS, cublasLtMatmulAlgoCheck(light, description, a, b, c, c, &best.algo, &best));
  DOCUMENTED_STATUS(INVALID_VALUE,
                    cublasLtMatmulAlgoGetHeuristic(light, description, a, b, c, c, preference, 0, &best, &found));
  DOCUMENTED_STATUS(SUCCESS, cublasLtMatmulPreferenceDestroy(preference));
  DOCUMENTED_STATUS(SUCCESS, cublasLtMatrixLayoutDestroy(a));
  DOCUMENTED_STATUS(SUCCESS, cublasLtMatmulDescDestroy(description));
}

} // namespace

void observe_cublas_light() {
  const Blas blas;
  cublasLtHandle_t light = nullptr;
  cublasLtCreate(&light);
  observe_descriptors(light);
  const auto run = [&](const LightProduct& product) {
    return cublasLtMatmul(light, product.description, &one, blas.a, product.a, blas.b, product.b, &zero, blas.c,
                          product.c, blas.c, product.c, nullptr, nullptr, 0, nullptr);
  };
  LightProduct mismatched(CUDA_R_16F, CUDA_R_16F, 16);
  mismatched.b = mismatched.c;
  DOCUMENTED_STATUS(INVALID_VALUE, run(mismatched));
  DOCUMENTED_STATUS(SUCCESS, run({CUDA_R_16F, CUDA_R_32F, 61}));
  DOCUMENTED_STATUS(NOT_SUPPORTED, run({CUDA_R_16F, CUDA_R_16BF}));
  DOCUMENTED_STATUS(SUCCESS, run({CUDA_R_8F_E4M3, CUDA_R_16BF}));
  DOCUMENTED_STATUS(SUCCESS, run({CUDA_R_8F_E4M3, CUDA_R_32F}));
  DOCUMENTED_STATUS(NOT_SUPPORTED, run({CUDA_R_8F_E4M3, CUDA_R_16BF, 64, plain}));
  DOCUMENTED_STATUS(NOT_SUPPORTED, run({CUDA_R_8F_E4M3, CUDA_R_16BF, 60}));
  DOCUMENTED_STATUS(NOT_SUPPORTED, run({CUDA_R_8F_E5M2, CUDA_R_16BF}));
}

} // namespace conformance

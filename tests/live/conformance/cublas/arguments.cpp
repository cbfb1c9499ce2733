#include "tests/live/conformance/cublas/blas.hpp"

#include <array>

namespace conformance {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cublasSideMode_t left = CUBLAS_SIDE_LEFT;
constexpr cublasSideMode_t right = CUBLAS_SIDE_RIGHT;
constexpr cublasDiagType_t unit = CUBLAS_DIAG_UNIT;

void observe_gemm(const Blas& blas) {
  const auto [handle, a, b, c] = blas;
  DOCUMENTED_STATUS(SUCCESS, cublasSgemm(handle, plain, plain, 0, 8, 8, &one, a, 1, b, 8, &one, c, 1));
  DOCUMENTED_STATUS(SUCCESS, cublasSgemm(handle, plain, plain, 8, 8, 0, &one, a, 8, b, 1, &zero, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, plain, plain, -1, 8, 8, &one, a, 8, b, 8, &one, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, plain, plain, 8, 4, 2, &one, a, 7, b, 2, &one, c, 8));
  DOCUMENTED_STATUS(SUCCESS, cublasSgemm(handle, transposed, plain, 8, 4, 2, &one, a, 2, b, 2, &one, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, plain, transposed, 8, 4, 2, &one, a, 8, b, 2, &one, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, plain, plain, 8, 4, 2, &one, a, 8, b, 2, &one, c, 7));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, plain, plain, 8, 8, 8, nullptr, a, 8, b, 8, &one, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemm(handle, CUBLAS_OP_CONJG, plain, 8, 8, 8, &one, a, 8, b, 8, &one, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemmStridedBatched(handle, plain, plain, 8, 8, 8, &one, a, 8, 0, b, 8, 0,
                                                             &one, c, 8, 0, -1));
  DOCUMENTED_STATUS(SUCCESS,
                    cublasSgemmStridedBatched(handle, plain, plain, 8, 8, 8, &one, a, 8, 0, b, 8, 0, &one, c, 8, 0, 0));
}

void observe_types(const Blas& blas) {
  constexpr std::array<double, 2> zeros{};
  const auto product = [&](cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t computing, int k = 128) {
    return cublasGemmEx(blas.handle, transposed, plain, 128, 128, k, &one, blas.a, a, k, blas.b, b, k, zeros.data(),
                        blas.c, c, 128, computing, CUBLAS_GEMM_DEFAULT);
  };
  DOCUMENTED_STATUS(SUCCESS, product(CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(SUCCESS, product(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(SUCCESS, product(CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_16F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_16F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_32F, CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, product(CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 7));
  OPEN_STATUS(product(CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F_FAST_16F));
  OPEN_STATUS(product(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F_FAST_TF32));
  OPEN_STATUS(product(CUDA_R_8F_E4M3, CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F));
  DOCUMENTED_STATUS(NOT_SUPPORTED, cublasAxpyEx(blas.handle, 8, &one, CUDA_R_32F, blas.a, CUDA_R_32F, 1, blas.b,
                                                CUDA_R_64F, 1, CUDA_R_32F));
}

void observe_other_routines(const Blas& blas) {
  const auto [handle, a, b, c] = blas;
  DOCUMENTED_STATUS(SUCCESS, cublasStrsm(handle, left, lower, plain, unit, 4, 8, &one, a, 4, b, 4));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasStrsm(handle, right, lower, plain, unit, 4, 8, &one, a, 4, b, 4));
  DOCUMENTED_STATUS(NOT_INITIALIZED, cublasSscal(nullptr, 8, &one, a, 1));
  DOCUMENTED_STATUS(SUCCESS, cublasSscal(handle, -1, &one, a, 1));
  OPEN_STATUS(cublasSaxpy(handle, 8, &one, a, 0, b, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemv(handle, plain, 8, 8, &one, a, 8, b, 0, &one, c, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemv(handle, plain, 8, 8, &one, a, 8, b, 1, &one, c, 0));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgemv(handle, transposed, 8, 4, &one, a, 4, b, 1, &one, c, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSsymv(handle, lower, 8, &one, a, 8, b, 0, &one, c, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSger(handle, 8, 8, &one, a, 1, b, 1, c, 7));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSger(handle, 8, 8, &one, a, 0, b, 1, c, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasStrmv(handle, lower, plain, unit, 8, a, 8, b, 0));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasStrsv(handle, CUBLAS_FILL_MODE_FULL, plain, unit, 8, a, 8, b, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSsyrk(handle, lower, transposed, 4, 8, &one, a, 4, &one, c, 4));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSsymm(handle, right, lower, 4, 8, &one, a, 4, b, 4, &one, c, 4));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasStrmm(handle, left, lower, plain, unit, 8, 4, &one, a, 8, b, 8, c, 4));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSgeam(handle, transposed, plain, 8, 8, &one, a, 8, &zero, b, 8, a, 8));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSdgmm(handle, left, 8, 8, a, 7, b, 1, c, 8));
  float norm = 1;
  int index = 1;
  cublasSnrm2(handle, 0, a, 1, &norm);
  documented("the norm of nothing", norm, 0);
  cublasIsamax(handle, 8, a, -1, &index);
  documented("the index in a vector that runs backwards", index, 0);
  cublasIsamax(handle, 8, Blas::zeros(), 1, &index);
  documented("indices count from", index, 1);
}

void observe_transfers(const Blas& blas) {
  float* a = blas.a;
  const std::array<float, 6> sent{1, 2, 3, 4, 5, 6};
  std::array<float, 6> back{};
  cublasSetMatrix(2, 2, 4, sent.data(), 3, a, 2);
  cublasGetVector_64(4, 4, a, 1, back.data(), 1);
  documented("a matrix loses its gaps", 1000 * back[0] + 100 * back[1] + 10 * back[2] + back[3], 1245);
  cublasSetVectorAsync(3, 4, sent.data(), 2, a, 1, nullptr);
  cublasGetMatrix(1, 3, 4, a, 1, back.data(), 2);
  documented("a vector keeps its increments", 100 * back[0] + 10 * back[2] + back[4], 135);
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSetVector(3, 4, sent.data(), 0, a, 1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSetMatrix(-1, 1, 4, sent.data(), 1, a, 1));
  OPEN_STATUS(cublasSetVector(-1, 4, sent.data(), 1, a, 1));
}

} // namespace

void observe_cublas_arguments() {
  const Blas blas;
  observe_gemm(blas);
  observe_types(blas);
  observe_other_routines(blas);
  // These come last, because a copy that fails makes cuBLAS's next solve fail too.
  observe_transfers(blas);
}

} // namespace conformance

/// Calls of cuBLAS for cublas_test.cpp. Each line that it prints is a name, what came out, and what was expected.
/// They need the test's round platform.

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

namespace {

/// The round platform's rates, in bytes or operations for each millisecond.
constexpr double memory_rate = 1e6;
constexpr double fp64_rate = 1e7;
constexpr double fp32_rate = 2e7;
constexpr double tf32_rate = 4e7;
constexpr double fp16_rate = 8e7;
constexpr double bf16_rate = 32e7;
constexpr double fp8_rate = 64e7;

/// Stands for a pointer of any type.
struct AnyPointer {
  void* address = nullptr;

  template <class Pointee>
  operator Pointee*() const {
    return static_cast<Pointee*>(address);
  }
};

constexpr cublasOperation_t plain = CUBLAS_OP_N;
constexpr cublasOperation_t transposed = CUBLAS_OP_T;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cublasSideMode_t left = CUBLAS_SIDE_LEFT;
constexpr cublasSideMode_t right = CUBLAS_SIDE_RIGHT;
constexpr cublasDiagType_t unit = CUBLAS_DIAG_UNIT;
constexpr cublasGemmAlgo_t any_algorithm = CUBLAS_GEMM_DEFAULT;

cublasHandle_t handle = nullptr;
cublasLtHandle_t light_handle = nullptr;
cudaEvent_t started = nullptr;
cudaEvent_t stopped = nullptr;
std::array<double, 2> some_number{0.1, 0.1};
std::array<double, 2> zero_number{};
std::array<double, 2> result_number{};
const AnyPointer some{some_number.data()};
const AnyPointer zero{zero_number.data()};
const AnyPointer result{result_number.data()};
AnyPointer a;
AnyPointer b;
AnyPointer c;

void tell(const char* name, double value, double expected) {
  std::printf("%s %.9g %.9g\n", name, value, expected);
}

void tell_time(const char* name, cublasStatus_t status, double expected_ms) {
  float elapsed_ms = 0;
  cudaEventRecord(stopped);
  cudaEventSynchronize(stopped);
  cudaEventElapsedTime(&elapsed_ms, started, stopped);
  tell(name, status == CUBLAS_STATUS_SUCCESS ? elapsed_ms : -1, expected_ms);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TIMED(name, expected_ms, call) (cudaEventRecord(started), tell_time(name, call, expected_ms))
#define BOTH_SIZES(name, expected_ms, ...)                                                                             \
  TIMED(#name, expected_ms, cublas##name(handle, __VA_ARGS__)),                                                        \
      TIMED(#name "_64", expected_ms, cublas##name##_64(handle, __VA_ARGS__))
/// `amount` is the numbers that it moves, or the real operations that it makes.
#define REAL_MOVES(name, amount, ...)                                                                                  \
  BOTH_SIZES(S##name, 4 * (amount) / memory_rate, __VA_ARGS__),                                                        \
      BOTH_SIZES(D##name, 8 * (amount) / memory_rate, __VA_ARGS__)
#define COMPLEX_MOVES(name, amount, ...)                                                                               \
  BOTH_SIZES(C##name, 8 * (amount) / memory_rate, __VA_ARGS__),                                                        \
      BOTH_SIZES(Z##name, 16 * (amount) / memory_rate, __VA_ARGS__)
#define MOVES(...) REAL_MOVES(__VA_ARGS__), COMPLEX_MOVES(__VA_ARGS__)
#define COMPLEX_MAKES(name, amount, ...)                                                                               \
  BOTH_SIZES(C##name, 4 * (amount) / fp32_rate, __VA_ARGS__), BOTH_SIZES(Z##name, 4 * (amount) / fp64_rate, __VA_ARGS__)
#define MAKES(name, amount, ...)                                                                                       \
  BOTH_SIZES(S##name, (amount) / fp32_rate, __VA_ARGS__), BOTH_SIZES(D##name, (amount) / fp64_rate, __VA_ARGS__),      \
      COMPLEX_MAKES(name, amount, __VA_ARGS__)
#define READS_ONE(s, d, c, z)                                                                                          \
  BOTH_SIZES(s, 4. * n / memory_rate, n, a, 1, result), BOTH_SIZES(d, 8. * n / memory_rate, n, a, 1, result),          \
      BOTH_SIZES(c, 8. * n / memory_rate, n, a, 1, result), BOTH_SIZES(z, 16. * n / memory_rate, n, a, 1, result)
#define MIXED_GEMV(name)                                                                                               \
  BOTH_SIZES(name##gemvBatched, 6 * cells / memory_rate, plain, m, n, some, a, m, b, 1, some, c, 1, 3),                \
      BOTH_SIZES(name##gemvStridedBatched, 6 * cells / memory_rate, plain, m, n, some, a, m, 1, b, 1, 1, some, c, 1,   \
                 1, 3)
// NOLINTEND(bugprone-macro-parentheses)

void vectors() {
  constexpr int n = 100'000'000;
  constexpr cudaDataType half = CUDA_R_16F;
  constexpr cudaDataType single = CUDA_R_32F;
  MOVES(scal, 2. * n, n, some, a, 1);
  BOTH_SIZES(Csscal, 16. * n / memory_rate, n, some, a, 1);
  BOTH_SIZES(Zdscal, 32. * n / memory_rate, n, some, a, 1);
  MOVES(axpy, 3. * n, n, some, a, 1, b, -1);
  MOVES(copy, 2. * n, n, a, 1, b, 1);
  MOVES(swap, 4. * n, n, a, 1, b, 1);
  MOVES(rot, 4. * n, n, a, 1, b, 1, some, some);
  REAL_MOVES(dot, 2. * n, n, a, 1, b, 1, result);
  COMPLEX_MOVES(dotu, 2. * n, n, a, 1, b, 1, result);
  COMPLEX_MOVES(dotc, 1. * n, n, a, 1, a, 1, result);
  READS_ONE(Snrm2, Dnrm2, Scnrm2, Dznrm2);
  READS_ONE(Sasum, Dasum, Scasum, Dzasum);
  READS_ONE(Isamax, Idamax, Icamax, Izamax);
  READS_ONE(Isamin, Idamin, Icamin, Izamin);
  BOTH_SIZES(ScalEx, 4. * n / memory_rate, n, some, single, a, half, 1, single);
  BOTH_SIZES(AxpyEx, 6. * n / memory_rate, n, some, single, a, half, 1, b, half, 1, single);
  BOTH_SIZES(DotEx, 4. * n / memory_rate, n, a, half, 1, b, half, 1, result, half, single);
  BOTH_SIZES(DotcEx, 4. * n / memory_rate, n, a, half, 1, b, half, 1, result, half, single);
  BOTH_SIZES(Nrm2Ex, 2. * n / memory_rate, n, a, half, 1, result, half, single);
  BOTH_SIZES(AsumEx, 2. * n / memory_rate, n, a, half, 1, result, half, single);
  BOTH_SIZES(IamaxEx, 2. * n / memory_rate, n, a, half, 1, result);
  BOTH_SIZES(IaminEx, 2. * n / memory_rate, n, a, half, 1, result);
  TIMED("gaps_are_read", 8. * n / memory_rate, cublasSasum(handle, n, a, 2, result));
  TIMED("up_to_a_sector", 32. * n / memory_rate, cublasSasum(handle, n, a, 100, result));
}

void matrices() {
  constexpr int m = 12'000;
  constexpr int n = 8'000;
  constexpr double cells = 1. * m * n;
  constexpr double square = 1. * n * n;
  MOVES(gemv, cells, transposed, m, n, some, a, m, b, 1, some, c, 1);
  MOVES(gemvBatched, 3 * cells, plain, m, n, some, a, m, b, 1, some, c, 1, 3);
  MOVES(gemvStridedBatched, 3 * cells, plain, m, n, some, a, m, 1, b, 1, 1, some, c, 1, 1, 3);
  MIXED_GEMV(HSH), MIXED_GEMV(HSS), MIXED_GEMV(TST), MIXED_GEMV(TSS);
  MOVES(symv, square / 2, lower, n, some, a, n, b, 1, some, c, 1);
  COMPLEX_MOVES(hemv, square / 2, lower, n, some, a, n, b, 1, some, c, 1);
  MOVES(trmv, square / 2, lower, plain, unit, n, a, n, b, 1);
  MOVES(trsv, square / 2, lower, plain, unit, n, a, n, b, 1);
  REAL_MOVES(ger, 2 * cells, m, n, some, b, 1, c, 1, a, m);
  COMPLEX_MOVES(geru, 2 * cells, m, n, some, b, 1, c, 1, a, m);
  COMPLEX_MOVES(gerc, 2 * cells, m, n, some, b, 1, c, 1, a, m);
  MOVES(syr, square, lower, n, some, b, 1, a, n);
  COMPLEX_MOVES(her, square, lower, n, some, b, 1, a, n);
  MOVES(syr2, square, lower, n, some, b, 1, c, 1, a, n);
  COMPLEX_MOVES(her2, square, lower, n, some, b, 1, c, 1, a, n);
  MOVES(geam, 3 * cells, plain, transposed, m, n, some, a, m, some, b, n, c, m);
  MOVES(geam, 2 * cells, transposed, plain, m, n, some, a, n, zero, b, m, c, m);
  MOVES(dgmm, 2 * cells, left, m, n, a, m, b, 1, c, m);
  // With no terms, C is scaled, or only cleared.
  MOVES(gemm, 2 * cells, plain, plain, m, n, 0, some, a, m, b, 1, some, c, m);
  MOVES(gemm, cells, plain, plain, m, n, n, zero, a, m, b, n, zero, c, m);
  MOVES(gemm, cells, plain, plain, m, 1, n, some, a, m, b, n, some, c, m);
}

struct LightProduct {
  cublasLtMatmulDescOpaque_t description{};
  std::array<cublasLtMatrixLayoutOpaque_t, 3> layouts{};

  /// A is transposed.
  LightProduct(cudaDataType inputs, cudaDataType output, int m, int n, int k) {
    cublasLtMatmulDescInit(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(&description, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, sizeof transposed);
    cublasLtMatrixLayoutInit(&layouts[0], inputs, k, m, k);
    cublasLtMatrixLayoutInit(&layouts[1], inputs, k, n, k);
    cublasLtMatrixLayoutInit(&layouts[2], output, m, n, m);
  }
  void set_layouts(cublasLtMatrixLayoutAttribute_t attribute, int value) {
    for (cublasLtMatrixLayoutOpaque_t& layout : layouts)
      cublasLtMatrixLayoutSetAttribute(&layout, attribute, &value, sizeof value);
  }
  cublasStatus_t run() {
    return cublasLtMatmul(light_handle, &description, some, a, &layouts[0], b, &layouts[1], zero, c, &layouts[2], c,
                          &layouts[2], nullptr, nullptr, 0, nullptr);
  }
};

void products() {
  constexpr int m = 32'768;
  constexpr int n = 16'384;
  constexpr int k = 8'192;
  constexpr double flops = 2. * m * n * k;
  constexpr double of_triangle = 1. * n * n * k;
  constexpr cudaDataType single = CUDA_R_32F;
  constexpr cudaDataType brain = CUDA_R_16BF;
#define GEMM_FORMS(TIMES, name, amount)                                                                                \
  TIMES(name, amount, plain, plain, m, n, k, some, a, m, b, k, some, c, m),                                            \
      TIMES(name##Batched, 3 * (amount), transposed, plain, m, n, k, some, a, k, b, k, some, c, m, 3),                 \
      TIMES(name##StridedBatched, 3 * (amount), plain, transposed, m, n, k, some, a, m, 0, b, n, 8, some, c, m, 8, 3)
  GEMM_FORMS(MAKES, gemm, flops);
  GEMM_FORMS(BOTH_SIZES, Hgemm, flops / fp16_rate);
  GEMM_FORMS(BOTH_SIZES, Cgemm3m, 3 * flops / fp32_rate);
  BOTH_SIZES(Zgemm3m, 3 * flops / fp64_rate, plain, plain, m, n, k, some, a, m, b, k, some, c, m);
  BOTH_SIZES(SgemmEx, flops / bf16_rate, plain, plain, m, n, k, some, a, brain, m, b, brain, k, some, c, single, m);
  BOTH_SIZES(CgemmEx, 4 * flops / fp32_rate, plain, plain, m, n, k, some, a, CUDA_C_32F, m, b, CUDA_C_32F, k, some, c,
             CUDA_C_32F, m);
  BOTH_SIZES(GemmBatchedEx, 3 * flops / bf16_rate, plain, plain, m, n, k, some, a, brain, m, b, brain, k, some, c,
             brain, m, 3, CUBLAS_COMPUTE_32F, any_algorithm);
  BOTH_SIZES(GemmStridedBatchedEx, 3 * flops / bf16_rate, plain, plain, m, n, k, some, a, brain, m, 8, b, brain, k, 8,
             some, c, brain, m, 8, 3, CUBLAS_COMPUTE_32F, any_algorithm);
#define GEMM_EX(rate, inputs, output, computing, algorithm)                                                            \
  BOTH_SIZES(GemmEx, flops / (rate), transposed, plain, m, n, k, some, a, inputs, k, b, inputs, k, some, c, output, m, \
             computing, algorithm)
  GEMM_EX(fp32_rate, single, single, CUBLAS_COMPUTE_32F, any_algorithm);
  GEMM_EX(tf32_rate, single, single, CUBLAS_COMPUTE_32F_FAST_TF32, any_algorithm);
  GEMM_EX(tf32_rate, single, single, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  GEMM_EX(fp32_rate, brain, brain, CUBLAS_COMPUTE_32F_PEDANTIC, any_algorithm);
  GEMM_EX(2 * fp16_rate, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, any_algorithm);

  MAKES(syrk, of_triangle, lower, plain, n, k, some, a, n, some, c, n);
  COMPLEX_MAKES(herk, of_triangle, lower, CUBLAS_OP_C, n, k, some, a, k, some, c, n);
  MAKES(syrkx, of_triangle, lower, plain, n, k, some, a, n, b, n, some, c, n);
  COMPLEX_MAKES(herkx, of_triangle, lower, plain, n, k, some, a, n, b, n, some, c, n);
  MAKES(syr2k, 2 * of_triangle, lower, plain, n, k, some, a, n, b, n, some, c, n);
  COMPLEX_MAKES(her2k, 2 * of_triangle, lower, plain, n, k, some, a, n, b, n, some, c, n);
  MAKES(symm, 2 * of_triangle, left, lower, n, k, some, a, n, b, n, some, c, n);
  COMPLEX_MAKES(hemm, 2 * of_triangle, right, lower, k, n, some, a, n, b, k, some, c, k);
  MAKES(trmm, of_triangle, left, lower, plain, unit, n, k, some, a, n, b, n, c, n);
  // The manual says that a solve goes at four fifths of a product's rate.
  MAKES(trsm, of_triangle / 0.8, right, lower, plain, unit, k, n, some, a, n, b, k);
  MAKES(trsmBatched, 3 * of_triangle / 0.8, left, lower, plain, unit, n, k, some, a, n, b, n, 3);

  TIMED("light_fp8", flops / fp8_rate, LightProduct(CUDA_R_8F_E4M3, brain, m, n, k).run());
  LightProduct by_rows(brain, brain, n, n, n);
  by_rows.set_layouts(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
  by_rows.set_layouts(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 3);
  TIMED("light_batch", 6. * n * n * n / bf16_rate, by_rows.run());

  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  BOTH_SIZES(Sgemm, flops / tf32_rate, plain, plain, m, n, k, some, a, m, b, k, some, c, m);
  BOTH_SIZES(Dgemm, flops / fp64_rate, plain, plain, m, n, k, some, a, m, b, k, some, c, m);
  BOTH_SIZES(Ssyrk, of_triangle / tf32_rate, lower, plain, n, k, some, a, n, some, c, n);
  cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH);
  BOTH_SIZES(Hgemm, flops / fp32_rate, plain, plain, m, n, k, some, a, m, b, k, some, c, m);
}

void tf32_forbidden() {
  constexpr int n = 16'384;
  cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH);
  BOTH_SIZES(Sgemm, 2. * n * n * n / fp32_rate, plain, plain, n, n, n, some, a, n, b, n, some, c, n);
}

double host_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Each call reads 400 MB, which takes 400 ms. Results are given the value 3.
void order() {
  constexpr int n = 100'000'000;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(handle, stream);
  float norm = 0;
  double start_ms = host_ms();
  cublasSnrm2(handle, n, a, 1, &norm);
  tell("waits_for_a_result_on_the_host", host_ms() - start_ms, 400);
  tell("norm", norm, 3);
  double sum = 0;
  int index = 0;
  cublasDasum(handle, 10, a, 1, &sum);
  cublasIsamax(handle, 2, a, 1, &index);
  tell("sum", sum, 3);
  tell("index_stays_in_its_vector", index, 2);

  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  start_ms = host_ms();
  cublasSnrm2(handle, n, a, 1, c);
  cudaStreamSynchronize(nullptr);
  tell("goes_on_with_a_result_on_the_device", host_ms() - start_ms < 1 ? 1 : 0, 1);
  cudaStreamSynchronize(stream);
  tell("runs_in_its_stream", host_ms() - start_ms, 400);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  start_ms = host_ms();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cublasSnrm2(handle, n, a, 1, c);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  for (int launch = 0; launch < 3; ++launch)
    cudaGraphLaunch(executable, stream);
  cudaStreamSynchronize(stream);
  tell("is_captured", host_ms() - start_ms, 1200);

  constexpr int bytes = 10'000'000;
  void* pinned = nullptr;
  cudaMallocHost(&pinned, bytes);
  start_ms = host_ms();
  cublasSetVector(bytes / 4, 4, pinned, 1, a, 1);
  tell("a_vector_crosses_the_link", host_ms() - start_ms, 10);
  cublasGetMatrixAsync(1000, bytes / 4000, 4, a, 1000, pinned, 1000, stream);
  tell("and_may_not_wait", host_ms() - start_ms, 10);
  cudaStreamSynchronize(stream);
  tell("until_asked_to", host_ms() - start_ms, 20);
}

/// A vector of 4 MB is in the cache, unless 400 MB have been read since.
void cache() {
  constexpr int n = 1'000'000;
  TIMED("first_use", 4, cublasSasum(handle, n, a, 1, result));
  const double start_ms = host_ms();
  cublasSasum(handle, n, a, 1, result);
  tell("second_use_is_far_quicker", host_ms() - start_ms < 0.2 ? 1 : 0, 1);
  cublasSasum(handle, 100 * n, b, 1, result);
  TIMED("after_others", 4, cublasSasum(handle, n, a, 1, result));
}

/// A solver that reads its residual from pinned memory of this size. It prints its number of steps.
void pinned_residual(std::size_t bytes) {
  AnyPointer pinned;
  cudaMallocHost(&pinned.address, bytes);
  double* residual = pinned;
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  int steps = 0;
  do {
    *residual = 0;
    cublasDnrm2(handle, 1000, a, 1, residual);
    cudaDeviceSynchronize();
  } while (++steps < 100 && *residual > 1e-6);
  std::printf("%d", steps);
}

/// Each routine has one operand in another kind of memory.
void other_memories() {
  constexpr int n = 1 << 20;
  AnyPointer pinned;
  AnyPointer peer;
  AnyPointer stranger;
  cudaMallocHost(&pinned.address, sizeof(double) * n);
  cudaSetDevice(1);
  cudaMalloc(&peer.address, sizeof(double) * n);
  cudaSetDevice(2);
  cudaMalloc(&stranger.address, sizeof(double) * n);
  cudaSetDevice(0);
  cudaDeviceEnablePeerAccess(1, 0);
  cublasSaxpy(handle, n, some, pinned, 1, a, 1);
  cublasSgemm(handle, plain, plain, 64, 64, 64, some, a, 64, b, 64, zero, peer, 64);
  cublasScopy(handle, n, stranger, 1, a, 1);
  cublasSscal(handle, 1, some, result, 1);
  cublasDscal(handle, n, some, a, 1);
}

/// An input that the program uploaded comes back as it was. An output is a result.
void small_downloads() {
  float input = 5;
  float output = 5;
  cublasSetVector(1, sizeof input, &input, 1, a, 1);
  cublasSetVector(1, sizeof output, &output, 1, c, 1);
  cublasSgemv(handle, plain, 1, 1, some, a, 1, b, 1, zero, c, 1);
  cublasGetVector(1, sizeof input, a, 1, &input, 1);
  cublasGetVector(1, sizeof output, c, 1, &output, 1);
  tell("input", input, 5);
  tell("output", output, 3);
}

void doubtful_products() {
  LightProduct(CUDA_R_16F, CUDA_R_16F, 128, 128, 8192).run();
  constexpr int n = 1024;
  cublasGemmEx(handle, transposed, plain, n, n, n, some, a, CUDA_R_8I, n, b, CUDA_R_8I, n, zero, c, CUDA_R_32I, n,
               CUBLAS_COMPUTE_32I, any_algorithm);
  cublasGemmEx(handle, plain, plain, n, n, n, some, a, CUDA_R_32F, n, b, CUDA_R_32F, n, zero, c, CUDA_R_32F, n,
               CUBLAS_COMPUTE_32F_FAST_16F, any_algorithm);
  cublasHgemm(handle, plain, plain, n, n, n, some, a, n, b, n, zero, c, n);
  cublasSgemm(handle, plain, plain, 8, 8, 1 << 24, some, a, 8, b, 1 << 24, zero, c, 8);
}

/// A norm is two kernels, and a sum of two vectors is one. The host launches them faster than they run.
void host_costs() {
  constexpr int calls = 100;
  constexpr double launch_us = 3.5;
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  const auto host_us_of = [](const auto& call) {
    const auto start = std::chrono::steady_clock::now();
    for (int made = 0; made < calls; ++made)
      call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  tell("sum", host_us_of([] { cublasSaxpy(handle, 1 << 20, c, a, 1, b, 1); }), 1.1 * launch_us);
  tell("norm", host_us_of([] { cublasSnrm2(handle, 1 << 20, a, 1, c); }), (1.1 + 0.75) * launch_us);
}

/// The product in fp32 is warmed up, and that in fp16 is made in a capture.
void cold_products() {
  const auto single = [] { return cublasSgemm(handle, plain, plain, 64, 64, 64, some, a, 64, b, 64, zero, c, 64); };
  single();
  TIMED("warm", 0, single());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  cublasSetStream(handle, cudaStreamPerThread);
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cublasHgemm(handle, plain, plain, 64, 64, 64, some, a, 64, b, 64, zero, c, 64);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiateWithFlags(&instance, graph, 0);
  TIMED("captured", 0, (cudaGraphLaunch(instance, nullptr), CUBLAS_STATUS_SUCCESS));
  TIMED("cold", 0, cublasDgemm(handle, plain, plain, 64, 64, 64, some, a, 64, b, 64, zero, c, 64));
}

} // namespace

int main(int count, char** words) {
  const std::string name = count > 1 ? words[1] : "";
  cublasCreate(&handle);
  cublasLtCreate(&light_handle);
  cudaEventCreate(&started);
  cudaEventCreate(&stopped);
  // No kernel runs, so a matrix need not have all its memory.
  for (AnyPointer* buffer : {&a, &b, &c})
    cudaMalloc(&buffer->address, 16U << 20U);
  if (name == "streaming") {
    vectors();
    matrices();
  } else if (name == "products") {
    products();
  } else if (name == "tf32") {
    tf32_forbidden();
  } else if (name == "order") {
    order();
  } else if (name == "cache") {
    cache();
  } else if (name == "residual") {
    pinned_residual(sizeof(double));
  } else if (name == "hidden-residual") {
    pinned_residual(1U << 20U);
  } else if (name == "memories") {
    other_memories();
  } else if (name == "downloads") {
    small_downloads();
  } else if (name == "doubtful") {
    doubtful_products();
  } else if (name == "host-costs") {
    host_costs();
  } else if (name == "cold") {
    cold_products();
  } else if (name == "fp8") {
    tell("status", LightProduct(CUDA_R_8F_E4M3, CUDA_R_16BF, 64, 64, 64).run(), CUBLAS_STATUS_NOT_SUPPORTED);
  } else if (name == "banded") {
    cublasSgbmv(handle, plain, 8, 8, 1, 1, some, a, 3, b, 1, some, c, 1);
  } else if (name == "tiled") {
    LightProduct tiled(CUDA_R_16F, CUDA_R_16F, 64, 64, 64);
    tiled.set_layouts(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL32);
    tiled.run();
  } else {
    cublasDgemm(handle, plain, plain, 8192, 8192, 8192, some, a, 8192, b, 8192, zero, c, 8192);
  }
  cublasLtDestroy(light_handle);
  return cublasDestroy(handle);
}

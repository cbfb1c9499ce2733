#include "tests/live/conformance/cublas/blas.hpp"

namespace conformance {
namespace {

using BlasCall = std::function<cublasStatus_t()>;

void observe_settings(const Blas& blas, cudaStream_t given) {
  cublasHandle_t handle = blas.handle;
  cublasMath_t math = CUBLAS_PEDANTIC_MATH;
  cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_DEVICE;
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_ALLOWED;
  cudaStream_t stream = nullptr;
  int count = -1;
  cublasGetStream(handle, &stream);
  documented("the stream that was set", stream == given, true);
  cublasGetMathMode(handle, &math);
  documented("the usual math mode", math, CUBLAS_DEFAULT_MATH);
  cublasGetPointerMode(handle, &pointers);
  documented("the usual pointer mode", pointers, CUBLAS_POINTER_MODE_HOST);
  cublasGetAtomicsMode(handle, &atomics);
  documented("the usual atomics mode", atomics, CUBLAS_ATOMICS_NOT_ALLOWED);
  cublasSetAtomicsMode(handle, CUBLAS_ATOMICS_ALLOWED);
  cublasGetAtomicsMode(handle, &atomics);
  documented("the atomics mode that was set", atomics, CUBLAS_ATOMICS_ALLOWED);
  cublasGetSmCountTarget(handle, &count);
  documented("the usual multiprocessors", count, 0);
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSetSmCountTarget(handle, -1));
  DOCUMENTED_STATUS(INVALID_VALUE, cublasSetWorkspace(handle, Blas::zeros() + 2, 1024));
  DOCUMENTED_STATUS(SUCCESS, cublasSetWorkspace(handle, Blas::zeros(), 1U << 22U));
  cublasGetVersion(handle, &count);
  documented("the version is the headers' release", count / 10000 == CUBLAS_VER_MAJOR, true);
  cublasGetProperty(MAJOR_VERSION, &count);
  documented("so is the major version", count == CUBLAS_VER_MAJOR, true);
  documented("and the runtime's", cublasGetCudartVersion() / 1000 == CUBLAS_VER_MAJOR, true);
  left_open("a status's text", cublasGetStatusString(CUBLAS_STATUS_SUCCESS));
}

/// The call is made once before, because its first use loads its code.
Answer blas_beside_spin(cudaStream_t stream, const BlasCall& call) {
  call();
  return beside_spin(stream, [&] { return call() == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown; });
}

void observe_blocking(const Blas& blas, cudaStream_t stream) {
  constexpr int n = 256;
  cublasHandle_t handle = blas.handle;
  float* host = reinterpret_cast<float*>(pinned(n * sizeof(float)));
  const BlasCall product = [&] {
    return cublasSgemm(handle, plain, plain, n, n, n, &one, blas.a, n, blas.b, n, &zero, blas.c, n);
  };
  const BlasCall solve = [&] {
    return cublasStrsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, plain, CUBLAS_DIAG_UNIT, n, n, &one, blas.a, n,
                       blas.b, n);
  };
  const auto norm_into = [&](float* result) {
    return [&, result] { return cublasSnrm2(handle, n, blas.a, 1, result); };
  };
  float result = 0;
  documented("a product", blas_beside_spin(stream, product), returns);
  documented("a solve", blas_beside_spin(stream, solve), returns);
  documented("a norm on the host", blas_beside_spin(stream, norm_into(&result)), waits);
  documented("a norm in pinned memory", blas_beside_spin(stream, norm_into(host)), waits);
  left_open("a norm on the host, for another stream", blas_beside_spin(new_stream(), norm_into(&result)));
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  documented("a norm on the device", blas_beside_spin(stream, norm_into(blas.c)), returns);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  documented("cublasSetVector", blas_beside_spin(nullptr, [&] { return cublasSetVector(n, 4, host, 1, blas.a, 1); }),
             waits);
  documented("cublasGetVectorAsync",
             blas_beside_spin(stream, [&] { return cublasGetVectorAsync(n, 4, blas.a, 1, host, 1, stream); }), returns);
  documented("cublasDestroy",
             blas_beside_spin(stream,
                              [] {
                                cublasHandle_t brief = nullptr;
                                cublasCreate(&brief);
                                return cublasDestroy(brief);
                              }),
             waits);

  const auto in_capture = [&](const BlasCall& call) {
    cudaGraph_t graph = nullptr;
    ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const std::string status = cublasGetStatusName(call());
    return status + ", " + cudaGetErrorName(cudaStreamEndCapture(stream, &graph));
  };
  documented("a product in a capture", in_capture(product), "CUBLAS_STATUS_SUCCESS, cudaSuccess");
  left_open("a norm on the host in a capture", in_capture(norm_into(&result)));
  left_open("a new handle in a capture", in_capture([] {
              cublasHandle_t late = nullptr;
              return cublasCreate(&late);
            }));
}

} // namespace

void observe_cublas_handles() {
  const Blas blas;
  cudaStream_t stream = new_stream();
  cublasSetStream(blas.handle, stream);
  observe_settings(blas, stream);
  observe_blocking(blas, stream);
}

} // namespace conformance

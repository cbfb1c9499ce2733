#include "replay/stand_ins/cublas/blas/routine.hpp"

#include <cublasLt.h>

/// cuBLAS's handle and its settings.

using namespace nodetwin::live;
using namespace nodetwin::live::blas;

namespace {

template <class Value>
cublasStatus_t change_setting(cublasHandle_t handle, Value cublasContext::*setting, Value value, bool is_valid = true) {
  if (handle == nullptr)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_valid)
    return CUBLAS_STATUS_INVALID_VALUE;
  handle->*setting = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Value>
cublasStatus_t tell_setting(cublasHandle_t handle, Value cublasContext::*setting, Value* value) {
  if (handle == nullptr)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  if (value == nullptr)
    return CUBLAS_STATUS_INVALID_VALUE;
  *value = handle->*setting;
  return CUBLAS_STATUS_SUCCESS;
}

} // namespace

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  if (handle == nullptr)
    return CUBLAS_STATUS_INVALID_VALUE;
  return on_runtime(CUBLAS_STATUS_NOT_INITIALIZED, [&](Api& call) {
    call.begin_immediate_call();
    *handle = new cublasContext;
  });
}

/// It frees the handle's memory, which waits for the device.
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  if (handle == nullptr)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  delete handle;
  return on_runtime(CUBLAS_STATUS_INTERNAL_ERROR, [](Api& call) { call.synchronize_device(); });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return change_setting(handle, &cublasContext::stream, stream);
}
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  return tell_setting(handle, &cublasContext::stream, stream);
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  return change_setting(handle, &cublasContext::pointer_mode, mode,
                        static_cast<unsigned>(mode) <= CUBLAS_POINTER_MODE_DEVICE);
}
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return tell_setting(handle, &cublasContext::pointer_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return change_setting(handle, &cublasContext::atomics_mode, mode,
                        static_cast<unsigned>(mode) <= CUBLAS_ATOMICS_ALLOWED);
}
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return tell_setting(handle, &cublasContext::atomics_mode, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  // CUBLAS_FP32_EMULATED_BF16X9_MATH, CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH, and both.
  constexpr std::array emulations{4, 8, 12};
  if (std::ranges::count(emulations, units_of(mode)) > 0)
    BlasCall(__func__, nullptr).refuse("floating-point emulation");
  return change_setting(handle, &cublasContext::math_mode, mode,
                        static_cast<unsigned>(units_of(mode)) <= CUBLAS_TF32_TENSOR_OP_MATH);
}
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return tell_setting(handle, &cublasContext::math_mode, mode);
}

cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count) {
  if (count > 0)
    Api().link.warn_once("cublasSetSmCountTarget changes no time here: cuBLAS's kernels are timed for the whole GPU");
  return change_setting(handle, &cublasContext::multiprocessors, count, count >= 0);
}
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count) {
  return tell_setting(handle, &cublasContext::multiprocessors, count);
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, std::size_t /*bytes*/) {
  return Routine(handle, __func__).status();
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  if (version == nullptr)
    return CUBLAS_STATUS_INVALID_VALUE;
  *version = static_cast<int>(cublasLtGetVersion());
  return CUBLAS_STATUS_SUCCESS;
}
cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  return cublasLtGetProperty(type, value);
}
std::size_t cublasGetCudartVersion() {
  return cublasLtGetCudartVersion();
}
const char* cublasGetStatusName(cublasStatus_t status) {
  return cublasLtGetStatusName(status);
}
const char* cublasGetStatusString(cublasStatus_t status) {
  return cublasLtGetStatusString(status);
}
}

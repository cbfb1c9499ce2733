#include "tests/live/conformance/program/observe.hpp"

#include <array>
#include <cuda_profiler_api.h>

namespace conformance {
namespace {

void observe_choice_of_device() {
  const int absent = device_count();
  int device = -1;
  documented("a count into null", cudaGetDeviceCount(nullptr), cudaErrorInvalidValue);
  documented("setting an absent device", cudaSetDevice(absent), cudaErrorInvalidDevice);
  documented("setting device -1", cudaSetDevice(-1), cudaErrorInvalidDevice);
  ok(cudaGetDevice(&device));
  documented("the device after that", device, 0);
  documented("starting an absent device", cudaInitDevice(absent, 0, 0), cudaErrorInvalidDevice);
  cudaDeviceProp own{};
  ok(cudaGetDeviceProperties(&own, 0));
  documented("choosing by properties", cudaChooseDevice(&device, &own), cudaSuccess);
  documented("choosing by null", cudaChooseDevice(&device, nullptr), cudaErrorInvalidValue);

  std::array<char, 32> bus{};
  ok(cudaDeviceGetPCIBusId(bus.data(), bus.size(), 0));
  documented("the length of a bus id", std::string(bus.data()).size(), 12);
  device = -1;
  ok(cudaDeviceGetByPCIBusId(&device, bus.data()));
  documented("the device of its bus id", device, 0);
  documented("the device of an absent bus id", cudaDeviceGetByPCIBusId(&device, "7777:f7:17.0"),
             cudaErrorInvalidDevice);
  documented("the bus id of an absent device", cudaDeviceGetPCIBusId(bus.data(), bus.size(), absent),
             cudaErrorInvalidDevice);
  left_open("a bus id into 5 bytes", cudaDeviceGetPCIBusId(bus.data(), 5, 0));
}

void observe_settings() {
  unsigned flags = 0;
  ok(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  ok(cudaGetDeviceFlags(&flags));
  documented("the schedule that was set", flags & cudaDeviceScheduleMask, cudaDeviceScheduleYield);
  left_open("the flags include mapping", (flags & cudaDeviceMapHost) != 0);
  ok(cudaInitDevice(0, cudaDeviceScheduleSpin, cudaInitDeviceFlagsAreValid));
  ok(cudaGetDeviceFlags(&flags));
  documented("the schedule given at the start", flags & cudaDeviceScheduleMask, cudaDeviceScheduleSpin);
  documented("unknown flags", cudaSetDeviceFlags(1U << 20U), cudaErrorInvalidValue);
  left_open("two schedules", cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));

  std::size_t limit = 0;
  ok(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  documented("the usual heap", limit, 8U << 20U);
  ok(cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount));
  documented("the usual pending launches", limit, 2048);
  for (const cudaLimit which : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMaxL2FetchGranularity}) {
    ok(cudaDeviceGetLimit(&limit, which));
    left_open("the usual limit " + std::to_string(which), limit);
  }
  ok(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16U << 20U));
  ok(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  documented("the heap that was set", limit, 16U << 20U);
  int unknown = 100; // NOLINT(misc-const-correctness): compilers refuse a constant outside the enumeration.
  left_open("an unknown limit", cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(unknown)));
  left_open("the depth of waits on the device", cudaDeviceGetLimit(&limit, cudaLimitDevRuntimeSyncDepth));

  cudaFuncCache preference = cudaFuncCachePreferNone;
  ok(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  ok(cudaDeviceGetCacheConfig(&preference));
  documented("the cache preference that was set", preference, cudaFuncCachePreferL1);
  documented("setting the banks' size", cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte), cudaSuccess);
  documented("resetting the persisting cache", cudaCtxResetPersistingL2Cache(), cudaSuccess);
}

void observe_peers() {
  const int absent = device_count();
  int value = -1;
  ok(cudaDeviceCanAccessPeer(&value, 0, 0));
  left_open("a device is its own peer", value);
  documented("asking about an absent peer", cudaDeviceCanAccessPeer(&value, 0, absent), cudaErrorInvalidDevice);
  documented("the link to itself", cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0),
             cudaErrorInvalidDevice);
  documented("enabling an absent peer", cudaDeviceEnablePeerAccess(absent, 0), cudaErrorInvalidDevice);
  documented("enabling itself", cudaDeviceEnablePeerAccess(0, 0), cudaErrorInvalidDevice);
  documented("disabling an absent peer", cudaDeviceDisablePeerAccess(absent), cudaErrorInvalidDevice);
  left_open("disabling itself", cudaDeviceDisablePeerAccess(0));
}

} // namespace

void observe_errors() {
  documented("a name", cudaGetErrorName(cudaErrorNoDevice), "cudaErrorNoDevice");
  left_open("a text", cudaGetErrorString(cudaErrorNoDevice));
  documented("the name of no error code", cudaGetErrorName(static_cast<cudaError_t>(998)), "unrecognized error code");
  documented("the text of no error code", cudaGetErrorString(static_cast<cudaError_t>(998)), "unrecognized error code");
  cudaSetDevice(-1);
  ok(cudaSetDevice(0));
  const cudaError_t peeked = cudaPeekAtLastError();
  const cudaError_t taken = cudaGetLastError();
  const cudaError_t left = cudaGetLastError();
  documented("the last error outlives a success", peeked, cudaErrorInvalidDevice);
  documented("peeking keeps it", taken, cudaErrorInvalidDevice);
  documented("getting clears it", left, cudaSuccess);
  ok(spin());
  cudaStreamQuery(nullptr);
  documented("not being ready is no error", cudaGetLastError(), cudaSuccess);
}

void observe_devices() {
  int runtime = 0;
  int driver = 0;
  ok(cudaRuntimeGetVersion(&runtime));
  ok(cudaDriverGetVersion(&driver));
  documented("the runtime is the headers' release", runtime / 1000 == CUDART_VERSION / 1000, true);
  documented("the driver is as new", driver / 1000 >= runtime / 1000, true);
  documented("the runtime's version into null", cudaRuntimeGetVersion(nullptr), cudaErrorInvalidValue);
  documented("the driver's version into null", cudaDriverGetVersion(nullptr), cudaErrorInvalidValue);
  documented("starting the profiler", cudaProfilerStart(), cudaSuccess);
  documented("stopping the profiler", cudaProfilerStop(), cudaSuccess);
  documented("cudaDeviceSynchronize, for a non-blocking stream", beside_spin(new_stream(), cudaDeviceSynchronize),
             waits);
  observe_choice_of_device();
  observe_settings();
  observe_peers();
}

void observe_reset() {
  char* memory = on_device(1024);
  ok(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16U << 20U));
  left_open("cudaDeviceReset", beside_spin(nullptr, cudaDeviceReset));
  cudaPointerAttributes attributes{};
  ok(cudaPointerGetAttributes(&attributes, memory));
  documented("earlier memory is gone", attributes.type, cudaMemoryTypeUnregistered);
  std::size_t limit = 0;
  ok(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
  documented("the heap is the usual one again", limit, 8U << 20U);
  documented("a launch afterwards", spin(), cudaSuccess);
}

} // namespace conformance

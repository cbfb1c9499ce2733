#include "tests/live/conformance/program/observe.hpp"

#include <chrono>
#include <thread>
#include <vector>

namespace conformance {
namespace {

using Call = std::function<cudaError_t()>;

/// 2 if the call puts the second stream's kernel behind the first's.
long spins_around(cudaStream_t first, cudaStream_t second, const Call& call) {
  return spins_of([&] {
    ok(spin(first));
    ok(call());
    ok(spin(second));
  });
}

void observe_legacy_order() {
  cudaStream_t first = new_stream(cudaStreamDefault);
  cudaStream_t second = new_stream(cudaStreamDefault);
  char* device = on_device(1024);
  char* other = on_device(1024);
  cudaEvent_t event = recorded(new_stream());
  const auto between = [&](const std::string& name, const Call& call) {
    left_open("spins in two blocking streams, with " + name + " between", spins_around(first, second, call));
  };
  between("a legacy wait for an event", [&] { return cudaStreamWaitEvent(nullptr, event); });
  between("a legacy record", [&] { return cudaEventRecord(event); });
  between("a legacy memset", [&] { return cudaMemsetAsync(device, 0, 4); });
  between("a legacy copy of nothing", [&] { return cudaMemcpyAsync(device, other, 0, cudaMemcpyDefault); });
  between("cudaMemcpyPeer", [&] { return cudaMemcpyPeer(device, 0, other, 0, 4); });
  between("a legacy query", [] { return cudaStreamQuery(nullptr), cudaSuccess; });

  left_open("querying a blocking stream, for the legacy one",
            beside_spin(nullptr, [&] { return cudaStreamQuery(first); }));
  left_open("cudaStreamSynchronize of the per-thread stream, for the legacy one",
            beside_spin(nullptr, [] { return cudaStreamSynchronize(cudaStreamPerThread); }));
  left_open("a blocking stream's event, for the legacy one",
            beside_spin(nullptr, [&] { return cudaEventSynchronize(recorded(first)); }));
  left_open("the legacy stream's event, for a blocking one",
            beside_spin(first, [&] { return cudaEventSynchronize(recorded(nullptr)); }));
}

/// Calls that are said to make streams wait for each other, or that look as if they might.
void observe_calls_beside_work() {
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  const auto beside = [&](const std::string& name, const Call& call) {
    left_open(name, beside_spin(first, call));
    left_open("spins in two streams, with " + name + " between", spins_around(first, second, call));
  };
  void* address = nullptr;
  std::size_t bytes = 0;
  beside("cudaMalloc", [&] { return cudaMalloc(&address, 4U << 20U); });
  beside("cudaMallocHost", [&] { return cudaMallocHost(&address, 4U << 20U); });
  ok(cudaMallocManaged(&address, 1024));
  beside("cudaMallocManaged", [&] { return cudaMallocManaged(&address, 1024); });
  std::vector<std::vector<char>> registered;
  beside("cudaHostRegister", [&] { return cudaHostRegister(registered.emplace_back(1U << 20U).data(), 4096, 0); });
  for (std::vector<char>& buffer : registered)
    ok(cudaHostUnregister(buffer.data()));
  beside("cudaMemGetInfo", [&] { return cudaMemGetInfo(&bytes, &bytes); });
  beside("cudaFree of null", [] { return cudaFree(nullptr); });
  beside("cudaFree of managed memory", [] { return cudaFree(managed(1024)); });
  std::size_t stack_bytes = 1024;
  beside("a larger stack", [&] { return cudaDeviceSetLimit(cudaLimitStackSize, stack_bytes += 256); });
  beside("a larger heap", [&] { return cudaDeviceSetLimit(cudaLimitMallocHeapSize, (stack_bytes += 256) << 14U); });
  beside("cudaDeviceSetCacheConfig", [] { return cudaDeviceSetCacheConfig(cudaFuncCachePreferNone); });
  beside("cudaSetDeviceFlags", [] { return cudaSetDeviceFlags(cudaDeviceScheduleAuto); });
  beside("cudaCtxResetPersistingL2Cache", cudaCtxResetPersistingL2Cache);
  cudaGraph_t graph = captured(second, [&] { ok(spin(second)); });
  instantiated(graph);
  beside("making and destroying a graph's instance", [&] { return cudaGraphExecDestroy(instantiated(graph)); });
}

void observe_holding_of_copies() {
  constexpr std::size_t most_bytes = 4U << 20U;
  cudaStream_t stream = new_stream();
  char* device = on_device(most_bytes);
  char* host = pinned(most_bytes);
  char* shared = managed(most_bytes);
  std::vector<char> pageable(most_bytes);
  for (const std::size_t bytes : {64U << 10U, 1U << 20U, (1U << 20U) + 1, 2U << 20U, (2U << 20U) + 1, 4U << 20U})
    left_open("cudaMemcpyAsync of " + std::to_string(bytes) + " pageable bytes", beside_spin(stream, [&] {
                return cudaMemcpyAsync(device, pageable.data(), bytes, cudaMemcpyDefault, stream);
              }));
  for (const int uploads : {2, 3, 16})
    left_open(std::to_string(uploads) + " pageable uploads of 1 MiB", beside_spin(stream, [&] {
                for (int made = 0; made < uploads; ++made)
                  ok(cudaMemcpyAsync(device, pageable.data(), 1U << 20U, cudaMemcpyDefault, stream));
                return cudaSuccess;
              }));
  const auto copy = [&](const std::string& name, void* dst, const void* src) {
    const Call plain = [&] { return cudaMemcpy(dst, src, 1024, cudaMemcpyDefault); };
    const Call queued = [&] { return cudaMemcpyAsync(dst, src, 1024, cudaMemcpyDefault, stream); };
    ok(plain());
    left_open("cudaMemcpy, " + name, beside_spin(nullptr, plain));
    left_open("cudaMemcpyAsync, " + name, beside_spin(stream, queued));
  };
  copy("device to managed", shared, device);
  copy("managed to device", device, shared);
  copy("managed to managed", shared + 4096, shared);
  copy("pinned to managed", shared, host);
  copy("managed to pinned", host, shared);
  copy("pageable to managed", shared, pageable.data());
  copy("managed to pageable", pageable.data(), shared);
  left_open("cudaMemset, managed", beside_spin(nullptr, [&] { return cudaMemset(shared, 0, 1024); }));
  left_open("cudaMemcpy, device to device, called a download",
            beside_spin(nullptr, [&] { return cudaMemcpy(device + 4096, device, 4, cudaMemcpyDeviceToHost); }));
  left_open("cudaMemcpy, device to pinned, called an upload",
            beside_spin(nullptr, [&] { return cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice); }));
  left_open("cudaMemcpy, device to device, called the host's own",
            beside_spin(nullptr, [&] { return cudaMemcpy(device + 4096, device, 4, cudaMemcpyHostToHost); }));
}

void observe_host_functions_in_two_streams() {
  const auto nap = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(spin_ms)); };
  left_open("spins of host functions in two streams", spins_of([&] {
              ok(cudaLaunchHostFunc(new_stream(), nap, nullptr));
              ok(cudaLaunchHostFunc(new_stream(), nap, nullptr));
            }));
}

void observe_depth_of_queues() {
  cudaStream_t stream = new_stream();
  for (const int launches : {900, 1100})
    left_open(std::to_string(launches) + " launches", beside_spin(stream, [&] {
                for (int made = 0; made < launches; ++made)
                  ok(cudaLaunchKernel(empty_kernel(), 1, 1, nullptr, 0, stream));
                return cudaSuccess;
              }));
}

} // namespace

void observe_implicit_order() {
  observe_legacy_order();
  observe_calls_beside_work();
  observe_holding_of_copies();
  observe_host_functions_in_two_streams();
  observe_depth_of_queues();
}

} // namespace conformance

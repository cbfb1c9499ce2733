/// Makes the calls that libcudart.so.12 declares otherwise than CUDA 13, and prints "KEY FIGURE" lines. The
/// declarations are CUDA 12.9's, so that any release's headers will do.
#include <driver_types.h>

#include <algorithm>
#include <array>
#include <cstdio>

using Node = cudaGraphNode_t;
using Status = cudaStreamCaptureStatus;
using Id = unsigned long long;
using std::size_t;

extern "C" {
cudaError_t cudaRuntimeGetVersion(int*);
cudaError_t cudaGetDeviceProperties_v2(void*, int);
cudaError_t cudaMallocManaged(void**, size_t, unsigned);
cudaError_t cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t);
cudaError_t cudaMemPrefetchAsync_ptsz(const void*, size_t, int, cudaStream_t);
cudaError_t cudaMemPrefetchAsync_v2(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t);
cudaError_t cudaMemPrefetchAsync_v2_ptsz(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t);
cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int);
cudaError_t cudaMemAdvise_v2(const void*, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaGraphCreate(cudaGraph_t*, unsigned);
cudaError_t cudaGraphAddEmptyNode(Node*, cudaGraph_t, const Node*, size_t);
cudaError_t cudaGraphAddDependencies(cudaGraph_t, const Node*, const Node*, size_t);
cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t, const Node*, const Node*, const void*, size_t);
cudaError_t cudaGraphGetEdges(cudaGraph_t, Node*, Node*, size_t*);
cudaError_t cudaGraphGetEdges_v2(cudaGraph_t, Node*, Node*, void*, size_t*);
cudaError_t cudaStreamBeginCapture_ptsz(cudaStream_t, cudaStreamCaptureMode);
cudaError_t cudaStreamEndCapture_ptsz(cudaStream_t, cudaGraph_t*);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, Status*, Id*);
cudaError_t cudaStreamGetCaptureInfo_ptsz(cudaStream_t, Status*, Id*);
cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t, Status*, Id*, cudaGraph_t*, const Node**, size_t*);
cudaError_t cudaStreamGetCaptureInfo_v2_ptsz(cudaStream_t, Status*, Id*, cudaGraph_t*, const Node**, size_t*);
cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t, Status*, Id*, cudaGraph_t*, const Node**, const void**, size_t*);
cudaError_t cudaStreamGetCaptureInfo_v3_ptsz(cudaStream_t, Status*, Id*, cudaGraph_t*, const Node**, const void**,
                                             size_t*);
cudaError_t cudaEventCreate(cudaEvent_t*);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t);
cudaError_t cudaEventElapsedTime_v2(float*, cudaEvent_t, cudaEvent_t);
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);
cudaError_t cudaThreadSynchronize();
cudaError_t cudaThreadExit();
cudaError_t cudaThreadSetLimit(cudaLimit, size_t);
cudaError_t cudaThreadGetLimit(size_t*, cudaLimit);
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache);
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache*);
}

namespace {

void tell(const char* key, double figure) {
  std::printf("%s %.9g\n", key, figure);
}

/// The offsets are those of CUDA 12.9's cudaDeviceProp.
void properties() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  tell("release", version - version % 1000);
  tell("no_threads", cudaLaunchKernel(&version, 1, 0, nullptr, 0, nullptr));
  std::array<int, 1032 / sizeof(int)> device{};
  cudaGetDeviceProperties_v2(device.data(), 0);
  tell("major", device[360 / sizeof(int)]);
  tell("multiprocessors", device[388 / sizeof(int)]);
  tell("texture", device[408 / sizeof(int)]);
  tell("ratio", device[668 / sizeof(int)]);
}

/// Four prefetches move the bytes, and the fifth finds them duplicated.
void prefetches() {
  constexpr size_t bytes = 1'024'000;
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  const cudaMemLocation host{static_cast<cudaMemLocationType>(2), 0};
  void* memory = nullptr;
  std::array<cudaEvent_t, 2> events{};
  for (cudaEvent_t& event : events)
    cudaEventCreate(&event);
  cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal);
  cudaEventRecord(events[0], nullptr);
  cudaMemPrefetchAsync(memory, bytes, 0, nullptr);
  cudaMemAdvise(memory, bytes, cudaMemAdviseUnsetReadMostly, 0);
  cudaMemPrefetchAsync_ptsz(memory, bytes, cudaCpuDeviceId, nullptr);
  cudaMemPrefetchAsync_v2(memory, bytes, device, 0, nullptr);
  cudaMemAdvise_v2(memory, bytes, cudaMemAdviseSetReadMostly, device);
  cudaMemPrefetchAsync_v2_ptsz(memory, bytes, host, 0, nullptr);
  cudaMemPrefetchAsync_v2(memory, bytes, device, 0, nullptr);
  cudaEventRecord(events[1], nullptr);
  cudaThreadSynchronize();
  float elapsed_ms = 0;
  cudaEventElapsedTime_v2(&elapsed_ms, events[0], events[1]);
  tell("prefetched", elapsed_ms);
}

void graphs() {
  cudaGraph_t graph = nullptr;
  std::array<Node, 3> nodes{};
  cudaGraphCreate(&graph, 0);
  for (Node& node : nodes)
    cudaGraphAddEmptyNode(&node, graph, nullptr, 0);
  size_t edges = 0;
  cudaGraphAddDependencies(graph, nodes.data(), &nodes[1], 1);
  cudaGraphGetEdges(graph, nullptr, nullptr, &edges);
  tell("first_edges", static_cast<double>(edges));
  cudaGraphAddDependencies_v2(graph, &nodes[1], &nodes[2], nullptr, 1);
  cudaGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &edges);
  tell("edges", static_cast<double>(edges));

  std::array<Status, 6> seen{};
  cudaStreamBeginCapture_ptsz(nullptr, cudaStreamCaptureModeGlobal);
  cudaStreamGetCaptureInfo(cudaStreamPerThread, seen.data(), nullptr);
  cudaStreamGetCaptureInfo_ptsz(nullptr, &seen[1], nullptr);
  cudaStreamGetCaptureInfo_v2(cudaStreamPerThread, &seen[2], nullptr, nullptr, nullptr, nullptr);
  cudaStreamGetCaptureInfo_v2_ptsz(nullptr, &seen[3], nullptr, nullptr, nullptr, nullptr);
  cudaStreamGetCaptureInfo_v3(cudaStreamPerThread, &seen[4], nullptr, nullptr, nullptr, nullptr, nullptr);
  cudaStreamGetCaptureInfo_v3_ptsz(nullptr, &seen[5], nullptr, nullptr, nullptr, nullptr, nullptr);
  cudaStreamEndCapture_ptsz(nullptr, &graph);
  tell("active", static_cast<double>(std::ranges::count(seen, cudaStreamCaptureStatusActive)));
}

void old_names() {
  size_t limit = 0;
  cudaFuncCache preference{};
  cudaThreadSetLimit(cudaLimitStackSize, 4096);
  cudaThreadGetLimit(&limit, cudaLimitStackSize);
  tell("stack", static_cast<double>(limit));
  cudaThreadSetCacheConfig(cudaFuncCachePreferL1);
  cudaThreadGetCacheConfig(&preference);
  tell("preference", preference);
  cudaThreadExit();
  cudaThreadGetCacheConfig(&preference);
  tell("after_exit", preference);
}

} // namespace

int main() {
  properties();
  prefetches();
  graphs();
  old_names();
}

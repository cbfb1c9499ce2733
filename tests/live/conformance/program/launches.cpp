#include "tests/live/conformance/program/observe.hpp"

namespace conformance {
namespace {

cudaError_t launch_empty(dim3 grid, dim3 block, std::size_t shared_bytes = 0) {
  return cudaLaunchKernel(empty_kernel(), grid, block, nullptr, shared_bytes, nullptr);
}

cudaError_t launch_with(cudaLaunchAttribute given, const void* kernel, unsigned blocks, cudaStream_t stream = nullptr) {
  const cudaLaunchConfig_t launch{blocks, 32, 0, stream, &given, 1};
  return cudaLaunchKernelExC(&launch, kernel, nullptr);
}

int occupancy(int threads, std::size_t shared_bytes) {
  int blocks = -1;
  ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty_kernel(), threads, shared_bytes));
  return blocks;
}

void observe_shapes() {
  documented("no blocks", launch_empty(0, 1), cudaErrorInvalidConfiguration);
  documented("no threads", launch_empty(1, 0), cudaErrorInvalidConfiguration);
  documented("1025 threads", launch_empty(1, 1025), cudaErrorInvalidConfiguration);
  documented("a block 65 deep", launch_empty(1, {1, 1, 65}), cudaErrorInvalidConfiguration);
  documented("a grid 65536 high", launch_empty({1, 65536}, 1), cudaErrorInvalidConfiguration);
  spin_by_chevrons(nullptr, 1025);
  documented("1025 threads between chevrons", cudaGetLastError(), cudaErrorInvalidConfiguration);
  documented("a grid 2^31 long", launch_empty(1U << 31U, 1), cudaErrorInvalidConfiguration);
  cudaKernelNodeParams wide{const_cast<void*>(empty_kernel()), 1, 1025, 0, nullptr, nullptr};
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  ok(cudaGraphCreate(&graph, 0));
  left_open("1025 threads in a graph", cudaGraphAddKernelNode(&node, graph, nullptr, 0, &wide));
  left_open("no kernel", cudaLaunchKernel(static_cast<const void*>(nullptr), 1, 1, nullptr, 0, nullptr));
}

void observe_function_attributes() {
  constexpr int usual_bytes = 48 << 10;
  const int most_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const void* kernel = empty_kernel();
  cudaFuncAttributes attributes{};
  ok(cudaFuncGetAttributes(&attributes, kernel));
  documented("a kernel's threads", attributes.maxThreadsPerBlock, 1024);
  documented("its dynamic shared memory", attributes.maxDynamicSharedSizeBytes, usual_bytes);
  left_open("a launch with more", launch_empty(1, 1, usual_bytes + 1));
  left_open("the occupancy with more", occupancy(32, usual_bytes + 1));
  documented("allowing more than the device has",
             cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes + 1),
             cudaErrorInvalidValue);
  ok(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes));
  documented("a launch with all that it has", launch_empty(1, 1, static_cast<std::size_t>(most_bytes)), cudaSuccess);
  documented("the occupancy then", occupancy(32, static_cast<std::size_t>(most_bytes)), 1);
  documented("threads limit the occupancy",
             occupancy(512, 0) == attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / 512, true);
  documented("blocks limit the occupancy", occupancy(1, 0) == attribute(cudaDevAttrMaxBlocksPerMultiprocessor), true);
  int blocks = 0;
  left_open("the occupancy of no threads",
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 0, 0, 0));
  documented("a carveout of 101%", cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 101),
             cudaErrorInvalidValue);
  documented("a cache preference", cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared), cudaSuccess);
  documented("a size of banks", cudaFuncSetSharedMemConfig(kernel, cudaSharedMemBankSizeFourByte), cudaSuccess);
#if CUDART_VERSION >= 12030
  const char* name = "";
  ok(cudaFuncGetName(&name, kernel));
  documented("its name", name, "empty");
  cudaKernel_t handle = nullptr;
  ok(cudaGetKernel(&handle, kernel));
  documented("a launch by its handle", cudaLaunchKernel(static_cast<const void*>(handle), 1, 1, nullptr, 0, nullptr),
             cudaSuccess);
#endif
}

void observe_launch_attributes(cudaStream_t stream) {
  const void* kernel = empty_kernel();
  const auto room = static_cast<unsigned>(occupancy(32, 0) * attribute(cudaDevAttrMultiProcessorCount));
  documented("a cooperative launch that fills the device",
             cudaLaunchCooperativeKernel(kernel, room, 32, nullptr, 0, nullptr), cudaSuccess);
  documented("one with a block more", cudaLaunchCooperativeKernel(kernel, room + 1, 32, nullptr, 0, nullptr),
             cudaErrorCooperativeLaunchTooLarge);
  cudaLaunchAttribute given{};
  documented("cudaLaunchKernelExC", beside_spin(stream, [&] { return launch_with(given, kernel, 1, stream); }),
             returns);
  given.id = cudaLaunchAttributeCooperative;
  given.val.cooperative = 1;
  documented("a block more, by an attribute", launch_with(given, kernel, room + 1), cudaErrorCooperativeLaunchTooLarge);
  if (attribute(cudaDevAttrClusterLaunch) == 0)
    return;
  given.id = cudaLaunchAttributeClusterDimension;
  given.val.clusterDim = {2, 1, 1};
  documented("clusters of 2 in a grid of 4", launch_with(given, kernel, 4), cudaSuccess);
  documented("clusters of 2 in a grid of 3", launch_with(given, kernel, 3), cudaErrorInvalidClusterSize);
  given.val.clusterDim = {16, 1, 1};
  documented("clusters of 16", launch_with(given, kernel, 16), cudaErrorInvalidClusterSize);
  ok(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  left_open("clusters of 16, once allowed", launch_with(given, kernel, 16));
  given = {};
  given.id = cudaLaunchAttributeProgrammaticEvent;
  given.val.programmaticEvent.event = new_event(cudaEventDisableTiming);
  ok(launch_with(given, spin_kernel(), 1, stream));
  left_open("the event of a launch that is under way", cudaEventQuery(given.val.programmaticEvent.event));
}

} // namespace

void observe_kernels() {
  cudaStream_t stream = new_stream();
  documented("cudaLaunchKernel", beside_spin(stream, [&] { return spin(stream); }), returns);
  documented("spins between chevrons", spins_of([&] { spin_by_chevrons(stream); }), 1);
  observe_shapes();
  observe_function_attributes();
  observe_launch_attributes(stream);
}

} // namespace conformance

#include "replay/stand_ins/device/graph_edges.hpp"
#include "replay/stand_ins/device/managed.hpp"
#include "replay/stand_ins/device/properties.hpp"

/// The calls that CUDA 12 declares otherwise than CUDA 13. They have names of their own here, and CUDA 12's as symbols.
using namespace nodetwin::live;

namespace {

cudaStream_t per_thread(cudaStream_t stream) {
  return stream == nullptr ? cudaStreamPerThread : stream;
}

} // namespace

extern "C" {

#define NODETWIN_AS(symbol, declaration)                                                                               \
  cudaError_t declaration __asm__(symbol);                                                                             \
  cudaError_t declaration

NODETWIN_AS("cudaGetDeviceProperties_v2", properties_12(void* properties, int device)) {
  constexpr std::size_t bytes = 1032;
  return api([&](Api& call) { fill_properties(call, device, properties, bytes, &Property::offset_12); });
}

NODETWIN_AS("cudaMemPrefetchAsync",
            prefetch_12(const void* address, std::size_t bytes, int device, cudaStream_t stream)) {
  return api([&](Api& call) { prefetch(call, address, bytes, device, stream); });
}

NODETWIN_AS("cudaMemPrefetchAsync_ptsz",
            prefetch_per_thread_12(const void* address, std::size_t bytes, int device, cudaStream_t stream)) {
  return prefetch_12(address, bytes, device, per_thread(stream));
}

NODETWIN_AS("cudaMemPrefetchAsync_v2", prefetch_to_12(const void* address, std::size_t bytes, cudaMemLocation location,
                                                      unsigned flags, cudaStream_t stream)) {
  return api([&](Api& call) {
    Api::require(flags == 0);
    prefetch(call, address, bytes, place_of(location), stream);
  });
}

NODETWIN_AS("cudaMemPrefetchAsync_v2_ptsz",
            prefetch_to_per_thread_12(const void* address, std::size_t bytes, cudaMemLocation location, unsigned flags,
                                      cudaStream_t stream)) {
  return prefetch_to_12(address, bytes, location, flags, per_thread(stream));
}

NODETWIN_AS("cudaMemAdvise",
            advise_12(const void* address, std::size_t bytes, cudaMemoryAdvise advice, int /*device*/)) {
  return api([&](Api& call) { advise(call, address, bytes, advice); });
}

NODETWIN_AS("cudaMemAdvise_v2",
            advise_for_12(const void* address, std::size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location)) {
  return advise_12(address, bytes, advice, location.id);
}

NODETWIN_AS("cudaGraphAddDependencies_v2",
            add_edges_with_data_12(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                   const void* edge_data, std::size_t count)) {
  return api([&](Api& call) { add_dependencies(call, graph, from, to, edge_data, count); });
}

NODETWIN_AS("cudaGraphAddDependencies", add_edges_12(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                     const cudaGraphNode_t* to, std::size_t count)) {
  return add_edges_with_data_12(graph, from, to, nullptr, count);
}

NODETWIN_AS("cudaGraphGetEdges_v2", edges_with_data_12(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                                       void* edge_data, std::size_t* count)) {
  return api([&](Api&) { list_edges(graph, from, to, edge_data, count); });
}

NODETWIN_AS("cudaGraphGetEdges",
            edges_12(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, std::size_t* count)) {
  return edges_with_data_12(graph, from, to, nullptr, count);
}

NODETWIN_AS("cudaStreamGetCaptureInfo_v3",
            capture_with_data_12(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                 cudaGraph_t* graph, const cudaGraphNode_t** tails, const void** edge_data,
                                 std::size_t* count)) {
  return api([&](Api& call) { describe_capture(call, stream, {status, id, graph, tails, edge_data, count}); });
}

NODETWIN_AS("cudaStreamGetCaptureInfo_v3_ptsz",
            capture_with_data_per_thread_12(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                            unsigned long long* id, cudaGraph_t* graph, const cudaGraphNode_t** tails,
                                            const void** edge_data, std::size_t* count)) {
  return capture_with_data_12(per_thread(stream), status, id, graph, tails, edge_data, count);
}

NODETWIN_AS("cudaStreamGetCaptureInfo_v2",
            capture_12(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id, cudaGraph_t* graph,
                       const cudaGraphNode_t** tails, std::size_t* count)) {
  return capture_with_data_12(stream, status, id, graph, tails, nullptr, count);
}

NODETWIN_AS("cudaStreamGetCaptureInfo_v2_ptsz",
            capture_per_thread_12(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                  cudaGraph_t* graph, const cudaGraphNode_t** tails, std::size_t* count)) {
  return capture_12(per_thread(stream), status, id, graph, tails, count);
}

/// As CUDA 10 declared it.
NODETWIN_AS("cudaStreamGetCaptureInfo",
            capture_id_12(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id)) {
  return capture_12(stream, status, id, nullptr, nullptr, nullptr);
}

NODETWIN_AS("cudaStreamGetCaptureInfo_ptsz",
            capture_id_per_thread_12(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id)) {
  return capture_id_12(per_thread(stream), status, id);
}

NODETWIN_AS("cudaEventElapsedTime_v2", elapsed_12(float* milliseconds, cudaEvent_t start, cudaEvent_t end)) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
NODETWIN_AS("cudaThreadSynchronize", synchronize_12()) {
  return cudaDeviceSynchronize();
}
NODETWIN_AS("cudaThreadExit", reset_12()) {
  return cudaDeviceReset();
}
NODETWIN_AS("cudaThreadSetLimit", set_limit_12(cudaLimit limit, std::size_t value)) {
  return cudaDeviceSetLimit(limit, value);
}
NODETWIN_AS("cudaThreadGetLimit", limit_12(std::size_t* value, cudaLimit limit)) {
  return cudaDeviceGetLimit(value, limit);
}
NODETWIN_AS("cudaThreadSetCacheConfig", set_cache_12(cudaFuncCache preference)) {
  return cudaDeviceSetCacheConfig(preference);
}
NODETWIN_AS("cudaThreadGetCacheConfig", cache_12(cudaFuncCache* preference)) {
  return cudaDeviceGetCacheConfig(preference);
}
}

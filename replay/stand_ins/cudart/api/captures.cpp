#include "replay/stand_ins/device/graph_edges.hpp"

#include <algorithm>

using namespace nodetwin::live;

namespace {

/// Whether the last work of every stream in the capture comes before the end of the one that began it.
bool is_joined(const Capture& capture) {
  std::vector<bool> is_reached(capture.graph->nodes.size(), false);
  for (std::vector<CUgraphNode_st*> open = capture.streams.front()->captured_tails; !open.empty();) {
    const CUgraphNode_st* node = open.back();
    open.pop_back();
    if (!is_reached[node->index])
      open.insert(open.end(), node->after.begin(), node->after.end());
    is_reached[node->index] = true;
  }
  return std::ranges::all_of(capture.streams, [&](const CUstream_st* stream) {
    return std::ranges::all_of(stream->captured_tails,
                               [&](const CUgraphNode_st* tail) -> bool { return is_reached[tail->index]; });
  });
}

cudaError_t verdict_on(const Capture& capture) {
  if (capture.mode != cudaStreamCaptureModeRelaxed && capture.thread != std::this_thread::get_id())
    return cudaErrorStreamCaptureWrongThread;
  if (capture.is_invalid)
    return cudaErrorStreamCaptureInvalidated;
  return is_joined(capture) ? cudaSuccess : cudaErrorStreamCaptureUnjoined;
}

} // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api([&](Api& call) {
    Api::require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed);
    Api::require(named(stream) != nullptr && stream != cudaStreamLegacy, cudaErrorStreamCaptureUnsupported);
    CUstream_st& captured = call.find_stream(named(stream));
    Api::require(captured.capture == nullptr, cudaErrorIllegalState);
    call.state.captures.begin(captured, mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return api([&](Api& call) {
    const CUstream_st& captured = call.find_stream(named(stream));
    Api::require(captured.capture != nullptr, cudaErrorIllegalState);
    const Capture& capture = call.state.captures.of(captured.capture);
    if (capture.streams.front() != &captured)
      call.state.captures.fail(capture.graph, cudaErrorStreamCaptureUnmatched);
    const cudaError_t verdict = verdict_on(capture);
    std::unique_ptr<CUgraph_st> graph(capture.graph);
    call.state.captures.end(graph.get());
    if (pGraph != nullptr)
      *pGraph = verdict == cudaSuccess ? graph.release() : nullptr;
    Api::require(verdict == cudaSuccess, verdict);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return api([&](Api& call) { describe_capture(call, named(stream), {pCaptureStatus}); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** tails,
                                     const cudaGraphEdgeData** edgeData, std::size_t* count) {
  return api([&](Api& call) {
    describe_capture(call, named(stream), {status, id, graph, tails, reinterpret_cast<const void**>(edgeData), count});
  });
}
#endif

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api([&](Api&) { std::swap(out(mode), Captures::thread_mode()); });
}
}

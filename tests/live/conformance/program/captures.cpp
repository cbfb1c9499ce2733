#include "tests/live/conformance/program/observe.hpp"

#include <thread>
#include <vector>

namespace conformance {
namespace {

using Call = std::function<cudaError_t()>;

/// The call's answer during a capture of the stream, and then that of the capture's end.
std::string during_capture(cudaStream_t stream, cudaStreamCaptureMode mode, const Call& call) {
  cudaGraph_t graph = nullptr;
  ok(cudaStreamBeginCapture(stream, mode));
  ok(spin(stream));
  const std::string answer = cudaGetErrorName(call());
  return answer + ", " + cudaGetErrorName(cudaStreamEndCapture(stream, &graph));
}

std::string invalidates(cudaError_t error) {
  return std::string(cudaGetErrorName(error)) + ", cudaErrorStreamCaptureInvalidated";
}

constexpr const char* is_allowed = "cudaSuccess, cudaSuccess";

Call in_mode(cudaStreamCaptureMode mode, const Call& call) {
  return [=] {
    cudaStreamCaptureMode exchanged = mode;
    ok(cudaThreadExchangeStreamCaptureMode(&exchanged));
    const cudaError_t error = call();
    ok(cudaThreadExchangeStreamCaptureMode(&exchanged));
    return error;
  };
}

Call in_another_thread(const Call& call) {
  return [=] {
    cudaError_t error = cudaSuccess;
    std::thread([&] { error = call(); }).join();
    return error;
  };
}

cudaStreamCaptureStatus status_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  ok(cudaStreamIsCapturing(stream, &status));
  return status;
}

void observe_modes(cudaStream_t stream) {
  constexpr cudaStreamCaptureMode global = cudaStreamCaptureModeGlobal;
  constexpr cudaStreamCaptureMode local = cudaStreamCaptureModeThreadLocal;
  constexpr cudaStreamCaptureMode relaxed = cudaStreamCaptureModeRelaxed;
  const std::string is_unsafe = invalidates(cudaErrorStreamCaptureUnsupported);
  void* address = nullptr;
  const Call allocate = [&] { return cudaMalloc(&address, 1024); };
  documented("cudaMalloc, global", during_capture(stream, global, allocate), is_unsafe);
  documented("cudaMalloc, thread-local", during_capture(stream, local, allocate), is_unsafe);
  documented("cudaMalloc, relaxed", during_capture(stream, relaxed, allocate), is_allowed);
  documented("cudaMalloc by a relaxed thread, global", during_capture(stream, global, in_mode(relaxed, allocate)),
             is_allowed);
  documented("cudaMalloc by another thread, global", during_capture(stream, global, in_another_thread(allocate)),
             is_unsafe);
  documented("cudaMalloc by another thread, thread-local", during_capture(stream, local, in_another_thread(allocate)),
             is_allowed);
  documented("cudaMalloc by another, thread-local thread, global",
             during_capture(stream, global, in_another_thread(in_mode(local, allocate))), is_allowed);

  char* device = on_device(1024);
  char* host = pinned(1024);
  cudaStream_t other = new_stream();
  cudaEvent_t earlier = recorded(other);
  const auto globally = [&](const std::string& name, const Call& call) {
    left_open(name + ", global", during_capture(stream, global, call));
  };
  globally("cudaMallocHost", [&] { return cudaMallocHost(&address, 1024); });
  globally("cudaMallocManaged", [&] { return cudaMallocManaged(&address, 1024); });
  globally("cudaMemcpy", [&] { return cudaMemcpy(device, host, 1, cudaMemcpyDefault); });
  globally("cudaFree", [&] { return cudaFree(device); });
  globally("cudaFree of null", [] { return cudaFree(nullptr); });
  globally("cudaFreeHost", [&] { return cudaFreeHost(host); });
  globally("cudaStreamSynchronize of another stream", [&] { return cudaStreamSynchronize(other); });
  globally("cudaStreamQuery of another stream", [&] { return cudaStreamQuery(other); });
  globally("cudaEventSynchronize of an earlier event", [&] { return cudaEventSynchronize(earlier); });
  globally("cudaEventQuery of an earlier event", [&] { return cudaEventQuery(earlier); });
}

/// What else a program may do while it captures.
void observe_other_calls(cudaStream_t stream, cudaStreamCaptureMode mode, const std::string& mode_name) {
  const auto during = [&](const std::string& name, const Call& call) {
    left_open(name + ", " + mode_name, during_capture(stream, mode, call));
  };
  char* device = on_device(1024);
  char* shared = managed(4096);
  std::vector<char> pageable(1U << 20U);
  cudaStream_t other = new_stream();
  cudaEvent_t start = recorded(other);
  cudaEvent_t end = recorded(other);
  cudaGraph_t graph = captured(other, [&] { ok(spin(other)); });
  cudaGraphExec_t instance = instantiated(graph);
  void* pooled = nullptr;
  ok(cudaMallocAsync(&pooled, 1024, other));
  ok(cudaDeviceSynchronize());
  std::size_t bytes = 0;
  float elapsed_ms = 0;
  int priority = 0;
  unsigned flags = 0;
  unsigned long long id = 0;
  void* address = nullptr;
  cudaGraphExecUpdateResultInfo update{};
  during("cudaFreeHost of null", [] { return cudaFreeHost(nullptr); });
  during("cudaMalloc of nothing", [&] { return cudaMalloc(&address, 0); });
  during("cudaMemGetInfo", [&] { return cudaMemGetInfo(&bytes, &bytes); });
  during("cudaMemset", [&] { return cudaMemset(device, 0, 4); });
  during("cudaMemcpy within the device", [&] { return cudaMemcpy(device, device + 4, 4, cudaMemcpyDefault); });
  during("a pageable upload", [&] { return cudaMemcpyAsync(device, pageable.data(), 4, cudaMemcpyDefault, stream); });
  during("a pageable download", [&] { return cudaMemcpyAsync(pageable.data(), device, 4, cudaMemcpyDefault, stream); });
  during("cudaMemcpyPeerAsync", [&] { return cudaMemcpyPeerAsync(device, 0, device + 4, 0, 4, stream); });
  during("cudaHostRegister", [&] { return cudaHostRegister(pageable.data(), 4096, 0); });
  cudaHostUnregister(pageable.data());
  during("cudaMemcpy3DPeerAsync", [&] {
    cudaMemcpy3DPeerParms box{};
    box.srcPtr = {device, 4, 4, 1};
    box.dstPtr = {device + 4, 4, 4, 1};
    box.extent = {4, 1, 1};
    return cudaMemcpy3DPeerAsync(&box, stream);
  });
  during("cudaCtxResetPersistingL2Cache", cudaCtxResetPersistingL2Cache);
  during("cudaFreeAsync in another stream", [&] { return cudaFreeAsync(pooled, other); });
  during("waiting for an unrecorded event", [] { return cudaEventSynchronize(new_event()); });
  during("cudaMallocAsync in another stream", [&] { return cudaMallocAsync(&address, 1024, other); });
  during("cudaMemAdvise", [&] { return advise(shared, 4096, cudaMemAdviseSetReadMostly); });
  during("cudaStreamAttachMemAsync", [&] { return cudaStreamAttachMemAsync(stream, shared, 0, cudaMemAttachGlobal); });
  during("making and destroying a stream", [] { return cudaStreamDestroy(new_stream()); });
  during("making and destroying an event", [] { return cudaEventDestroy(new_event()); });
  during("querying an unrecorded event", [] { return cudaEventQuery(new_event()); });
  during("following an unrecorded event", [&] { return cudaStreamWaitEvent(stream, new_event()); });
  during("the time between earlier events", [&] { return cudaEventElapsedTime(&elapsed_ms, start, end); });
  during("the stream's flags", [&] { return cudaStreamGetFlags(stream, &flags); });
  during("the stream's priority", [&] { return cudaStreamGetPriority(stream, &priority); });
  during("the stream's id", [&] { return cudaStreamGetId(stream, &id); });
  during("cudaDeviceSetLimit", [] { return cudaDeviceSetLimit(cudaLimitStackSize, 1024); });
  during("a launch of no threads", [&] { return cudaLaunchKernel(empty_kernel(), 1, 0, nullptr, 0, stream); });
  during("a copy to null", [&] { return cudaMemcpyAsync(nullptr, device, 4, cudaMemcpyDeviceToDevice, stream); });
  during("cudaGraphInstantiate", [&] { return cudaGraphInstantiate(&instance, graph); });
  during("cudaGraphExecUpdate", [&] { return cudaGraphExecUpdate(instance, graph, &update); });
  during("cudaGraphUpload", [&] { return cudaGraphUpload(instance, stream); });
  during("launching a graph in another stream", [&] { return cudaGraphLaunch(instance, other); });
  during("cudaGraphExecDestroy", [&] { return cudaGraphExecDestroy(instance); });
}

/// A program that times a graph often records its events inside the capture.
void observe_events_after_capture(cudaStream_t stream) {
  cudaEvent_t start = recorded(stream);
  cudaEvent_t end = nullptr;
  cudaGraphExec_t instance = instantiated(captured(stream, [&] {
    ok(cudaEventRecord(start, stream));
    ok(spin(stream));
    end = recorded(stream);
  }));
  ok(cudaGraphLaunch(instance, stream));
  ok(cudaDeviceSynchronize());
  float elapsed_ms = 0;
  left_open("querying an event of an ended capture", cudaEventQuery(end));
  left_open("waiting for it", cudaEventSynchronize(end));
  left_open("following it", cudaStreamWaitEvent(stream, end));
  left_open("following it in a new capture",
            during_capture(stream, cudaStreamCaptureModeGlobal, [&] { return cudaStreamWaitEvent(stream, end); }));
  left_open("the time between two of them", cudaEventElapsedTime(&elapsed_ms, start, end));
  ok(cudaEventRecord(end, stream));
  left_open("waiting for it once it is recorded again", cudaEventSynchronize(end));
  cudaGraphExec_t recording =
      instantiated(captured(stream, [&] { ok(cudaEventRecordWithFlags(end, stream, cudaEventRecordExternal)); }));
  captured(stream, [&] { ok(cudaEventRecord(end, stream)); });
  ok(cudaGraphLaunch(recording, stream));
  left_open("waiting for it once a graph has recorded it", cudaEventSynchronize(end));
}

void observe_unknown_mode(cudaStream_t stream) {
  constexpr auto unknown = static_cast<cudaStreamCaptureMode>(3);
  cudaStreamCaptureMode exchanged = unknown;
  documented("a thread's unknown mode", cudaThreadExchangeStreamCaptureMode(&exchanged), cudaErrorInvalidValue);
  exchanged = cudaStreamCaptureModeGlobal;
  ok(cudaThreadExchangeStreamCaptureMode(&exchanged));
  documented("a capture's unknown mode", cudaStreamBeginCapture(stream, unknown), cudaErrorInvalidValue);
}

/// These hold in every mode.
void observe_conflicts(cudaStream_t stream) {
  const auto relaxed = [&](const Call& call) { return during_capture(stream, cudaStreamCaptureModeRelaxed, call); };
  const std::string is_unsupported = invalidates(cudaErrorStreamCaptureUnsupported);
  cudaStream_t other = new_stream();
  cudaEvent_t earlier = recorded(other);
  char* memory = managed(4096);
  documented("waiting for the stream", relaxed([&] { return cudaStreamSynchronize(stream); }), is_unsupported);
  documented("querying the stream", relaxed([&] { return cudaStreamQuery(stream); }), is_unsupported);
  documented("waiting for the device", relaxed(cudaDeviceSynchronize), is_unsupported);
  documented("a callback", relaxed([&] {
               return cudaStreamAddCallback(
                   stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0);
             }),
             is_unsupported);
  left_open("a prefetch", relaxed([&] { return prefetch(memory, 4096, 0, stream); }));
  documented("querying a captured event", relaxed([&] { return cudaEventQuery(recorded(stream)); }),
             invalidates(cudaErrorCapturedEvent));
  documented("waiting for a captured event", relaxed([&] { return cudaEventSynchronize(recorded(stream)); }),
             invalidates(cudaErrorCapturedEvent));
  documented("following an uncaptured event", relaxed([&] { return cudaStreamWaitEvent(stream, earlier); }),
             invalidates(cudaErrorStreamCaptureIsolation));
  documented("following it as an external one",
             relaxed([&] { return cudaStreamWaitEvent(stream, earlier, cudaEventWaitExternal); }), is_allowed);
  documented("work after an error", relaxed([&] {
               cudaStreamQuery(stream);
               documented("the status after an error", status_of(stream), cudaStreamCaptureStatusInvalidated);
               return spin(stream);
             }),
             invalidates(cudaErrorStreamCaptureInvalidated));
  documented("a branch that does not come back", relaxed([&] {
               ok(cudaStreamWaitEvent(other, recorded(stream)));
               return spin(other);
             }),
             "cudaSuccess, cudaErrorStreamCaptureUnjoined");
  documented("merging two captures", relaxed([&] {
               cudaGraph_t graph = nullptr;
               ok(cudaStreamBeginCapture(other, cudaStreamCaptureModeRelaxed));
               const cudaError_t error = cudaStreamWaitEvent(stream, recorded(other));
               left_open("the end of the second of them", cudaStreamEndCapture(other, &graph));
               return error;
             }),
             invalidates(cudaErrorStreamCaptureMerge));
  left_open("ending a capture in a branch", relaxed([&] {
              cudaGraph_t graph = nullptr;
              ok(cudaStreamWaitEvent(other, recorded(stream)));
              return cudaStreamEndCapture(other, &graph);
            }));
  left_open("beginning twice", relaxed([&] { return cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed); }));
  cudaGraphExec_t inner = instantiated(captured(other, [&] { ok(spin(other)); }));
  left_open("launching a graph", relaxed([&] { return cudaGraphLaunch(inner, stream); }));
}

void observe_legacy_stream(cudaStream_t apart) {
  cudaStream_t blocking = new_stream(cudaStreamDefault);
  char* device = on_device(1);
  char* host = pinned(1);
  cudaStreamCaptureStatus status{};
  const auto beside = [](cudaStream_t stream, const Call& call) {
    return during_capture(stream, cudaStreamCaptureModeRelaxed, call);
  };
  const std::string is_implicit = invalidates(cudaErrorStreamCaptureImplicit);
  documented("capturing the legacy stream", cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal),
             cudaErrorStreamCaptureUnsupported);
  documented("a legacy launch beside a blocking stream", beside(blocking, [] { return spin(); }), is_implicit);
  documented("cudaMemcpy beside a blocking stream",
             beside(blocking, [&] { return cudaMemcpy(device, host, 1, cudaMemcpyDefault); }), is_implicit);
  documented("the legacy stream's status beside a blocking stream",
             beside(blocking, [&] { return cudaStreamIsCapturing(nullptr, &status); }),
             "cudaErrorStreamCaptureImplicit, cudaSuccess");
  unsigned flags = 0;
  left_open("the legacy stream's flags beside a blocking stream",
            beside(blocking, [&] { return cudaStreamGetFlags(nullptr, &flags); }));
  left_open("cudaCtxResetPersistingL2Cache beside a blocking stream", beside(blocking, cudaCtxResetPersistingL2Cache));
  documented("a legacy launch beside a non-blocking stream", beside(apart, [] { return spin(); }), is_allowed);
}

void observe_status(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaStream_t branch = new_stream();
  documented("the status before", status_of(stream), cudaStreamCaptureStatusNone);
  left_open("ending what has not begun", cudaStreamEndCapture(stream, &graph));
  documented("spins while capturing", spins_of([&] {
               captured(stream, [&] {
                 ok(spin(stream));
                 ok(cudaStreamWaitEvent(branch, recorded(stream)));
                 documented("the status of a branch", status_of(branch), cudaStreamCaptureStatusActive);
                 cudaStreamCaptureStatus status{};
                 unsigned long long own_id = 0;
                 unsigned long long branch_id = 1;
                 ok(cudaStreamGetCaptureInfo(stream, &status, &own_id));
                 ok(cudaStreamGetCaptureInfo(branch, &status, &branch_id));
                 documented("a branch has the capture's id", own_id == branch_id, true);
               });
             }),
             0);
  std::size_t nodes = 1;
  char* device = on_device(8);
  graph = captured(stream, [&] {
    ok(cudaMemcpyAsync(device, device + 4, 0, cudaMemcpyDefault, stream));
    ok(cudaMemsetAsync(device, 0, 0, stream));
  });
  ok(cudaGraphGetNodes(graph, nullptr, &nodes));
  left_open("nodes of a copy and a memset of nothing", nodes);
  const cudaMemsetParams odd{device + 1, 0, 0, 2, 1, 1};
  cudaGraphNode_t node = nullptr;
  left_open("a memset node of 2 bytes at an odd address", cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &odd));
  documented("the status of a branch afterwards", status_of(branch), cudaStreamCaptureStatusNone);
  const Call end = in_another_thread([&] { return cudaStreamEndCapture(stream, &graph); });
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  documented("another thread ends a relaxed capture", end(), cudaSuccess);
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  documented("another thread ends a global capture", end(), cudaErrorStreamCaptureWrongThread);
  left_open("ending it after that", cudaStreamEndCapture(stream, &graph));
}

} // namespace

void observe_captures() {
  cudaStream_t stream = new_stream();
  observe_modes(stream);
  observe_conflicts(stream);
  observe_legacy_stream(stream);
  observe_other_calls(stream, cudaStreamCaptureModeGlobal, "global");
  observe_other_calls(stream, cudaStreamCaptureModeRelaxed, "relaxed");
  observe_events_after_capture(stream);
  observe_unknown_mode(stream);
  observe_status(stream);
}

} // namespace conformance

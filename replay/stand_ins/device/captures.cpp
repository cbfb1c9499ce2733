#include "replay/stand_ins/device/captures.hpp"

#include "replay/stand_ins/device/state.hpp"

#include <algorithm>

namespace nodetwin::live {
namespace {

bool has_blocking_stream(const Capture& capture, int device) {
  return std::ranges::any_of(capture.streams, [&](const CUstream_st* stream) {
    return stream->device == device && stream->flags != cudaStreamNonBlocking;
  });
}

} // namespace

cudaStreamCaptureMode& Captures::thread_mode() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

void Captures::begin(CUstream_st& stream, cudaStreamCaptureMode mode) {
  captures_.push_back({.graph = new CUgraph_st, .id = ++captures_made_, .mode = mode});
  join(stream, captures_.back().graph);
}

void Captures::join(CUstream_st& stream, cudaGraph_t graph) {
  stream.capture = graph;
  of(graph).streams.push_back(&stream);
}

void Captures::place(CUevent_st& event, cudaGraph_t graph) {
  if (event.capture != nullptr)
    of(event.capture).events.erase(&event);
  if (graph != nullptr)
    of(graph).events.insert(&event);
  event.capture = graph;
  note_record(event.id);
}

void Captures::end(cudaGraph_t graph) {
  for (CUevent_st* event : of(graph).events) {
    event->capture = nullptr;
    spent_events_.insert(event->id);
  }
  for (CUstream_st* stream : of(graph).streams) {
    stream->capture = nullptr;
    stream->captured_tails.clear();
  }
  captures_.remove_if([&](const Capture& capture) { return capture.graph == graph; });
}

bool Captures::is_spent(const CUevent_st& event) const {
  return spent_events_.contains(event.id);
}

Capture& Captures::of(cudaGraph_t graph) {
  return *std::ranges::find(captures_, graph, &Capture::graph);
}

void Captures::fail(cudaGraph_t graph, cudaError_t error) {
  of(graph).is_invalid = true;
  throw error;
}

template <class Forbids>
void Captures::check(cudaError_t error, const Forbids& forbids) {
  bool is_allowed = true;
  for (Capture& capture : captures_)
    if (forbids(capture)) {
      capture.is_invalid = true;
      is_allowed = false;
    }
  Api::require(is_allowed, error);
}

bool Captures::blocks_legacy_stream(int device) const {
  return std::ranges::any_of(captures_, [&](const Capture& capture) { return has_blocking_stream(capture, device); });
}

void Captures::check_legacy_use(int device) {
  check(cudaErrorStreamCaptureImplicit, [&](const Capture& capture) { return has_blocking_stream(capture, device); });
}

void Captures::check_device_wait(int device) {
  check(cudaErrorStreamCaptureUnsupported,
        [&](const Capture& capture) { return std::ranges::count(capture.streams, device, &CUstream_st::device) > 0; });
}

void Captures::check_unsafe_call() {
  if (thread_mode() == cudaStreamCaptureModeRelaxed)
    return;
  check(cudaErrorStreamCaptureUnsupported, [](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id())
      return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && thread_mode() == cudaStreamCaptureModeGlobal;
  });
}

} // namespace nodetwin::live

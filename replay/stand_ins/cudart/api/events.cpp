#include "replay/stand_ins/device/state.hpp"

#include <algorithm>

using namespace nodetwin::live;

namespace {

/// An event whose last record was captured stands for a place in a graph, and has no state to ask about.
Request about(Api& call, Verb verb, const CUevent_st& event) {
  if (event.capture != nullptr)
    call.state.captures.fail(event.capture, cudaErrorCapturedEvent);
  Api::require(!call.state.captures.is_spent(event));
  return {.verb = verb, .device = static_cast<std::int16_t>(event.device), .id = event.id};
}

/// The stream joins the event's capture, and its next node follows the event's.
void follow_captured_event(Api& call, CUstream_st& waiter, const CUevent_st& event) {
  Captures& captures = call.state.captures;
  if (&waiter == call.state.devices[waiter.device].legacy)
    captures.fail(event.capture, cudaErrorStreamCaptureImplicit);
  if (waiter.capture != nullptr && waiter.capture != event.capture) {
    captures.of(event.capture).is_invalid = true;
    captures.fail(waiter.capture, cudaErrorStreamCaptureMerge);
  }
  if (waiter.capture == nullptr)
    captures.join(waiter, event.capture);
  for (CUgraphNode_st* tail : event.captured_tails)
    if (std::ranges::count(waiter.captured_tails, tail) == 0)
      waiter.captured_tails.push_back(tail);
}

} // namespace

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&](Api& call) {
    constexpr unsigned known_flags = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    Api::require(event != nullptr && (flags & ~known_flags) == 0);
    Api::require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
    *event = new CUevent_st{call.new_event_id(), Api::current_device(), flags};
    call.state.events.insert(*event);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api([&](Api& call) {
    Api::require(call.state.events.erase(event) == 1, cudaErrorInvalidResourceHandle);
    call.state.captures.place(*event, nullptr);
    delete event;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api([&](Api& call) { call.record(event, named(stream)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return api([&](Api& call) {
    Api::require(flags <= cudaEventRecordExternal);
    Api::require(flags == 0 || call.stream(named(stream)).capture != nullptr, cudaErrorIllegalState);
    call.record(event, named(stream), flags == cudaEventRecordExternal);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api([&](Api& call) {
    Api::require(flags <= cudaEventWaitExternal);
    const CUevent_st& awaited = call.event(event);
    CUstream_st& waiter = call.stream(named(stream));
    const bool becomes_a_node = flags == cudaEventWaitExternal;
    Api::require(!becomes_a_node || waiter.capture != nullptr, cudaErrorIllegalState);
    if (call.state.captures.is_spent(awaited) && !becomes_a_node) {
      Api::require(waiter.capture != nullptr);
      call.state.captures.fail(waiter.capture, cudaErrorInvalidValue);
    }
    if (awaited.capture != nullptr && !becomes_a_node)
      return follow_captured_event(call, waiter, awaited);
    if (!awaited.is_recorded && !becomes_a_node)
      return;
    if (waiter.capture != nullptr && !becomes_a_node)
      call.state.captures.fail(waiter.capture, cudaErrorStreamCaptureIsolation);
    call.submit(named(stream), {{.verb = Verb::StreamWait, .id = awaited.id}});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api([&](Api& call) {
    const Request wait = about(call, Verb::EventSync, call.event(event));
    call.begin_immediate_call();
    if (event->is_recorded)
      call.call(wait);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api([&](Api& call) {
    const Request query = about(call, Verb::EventQuery, call.event(event));
    call.begin_immediate_call();
    return event->is_recorded ? readiness(call.call(query, true)) : cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return api([&](Api& call) {
    Api::require(ms != nullptr);
    for (const CUevent_st* event : {&call.event(start), &call.event(end)})
      Api::require(event->is_recorded && (event->flags & cudaEventDisableTiming) == 0 && event->device == start->device,
                   cudaErrorInvalidResourceHandle);
    Request request = about(call, Verb::Elapsed, *start);
    request.count = about(call, Verb::Elapsed, *end).id;
    const Reply reply = call.call(request, true);
    if (reply.is_ready)
      *ms = static_cast<float>(1e3 * reply.elapsed_s);
    return readiness(reply);
  });
}
}

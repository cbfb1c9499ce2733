#include "tests/live/conformance/program/observe.hpp"

#include <cmath>

namespace conformance {

void observe_events() {
  cudaStream_t stream = new_stream();
  cudaStream_t other = new_stream();
  cudaEvent_t event = nullptr;
  float elapsed_ms = 0;
  documented("an event into null", cudaEventCreate(nullptr), cudaErrorInvalidValue);
  documented("unknown flags", cudaEventCreateWithFlags(&event, 0x100U), cudaErrorInvalidValue);
  documented("between processes, with timing", cudaEventCreateWithFlags(&event, unsigned{cudaEventInterprocess}),
             cudaErrorInvalidValue);
  ok(cudaEventCreate(&event));
  documented("querying an unrecorded event", cudaEventQuery(event), cudaSuccess);
  documented("cudaEventSynchronize, unrecorded", beside_spin(stream, [&] { return cudaEventSynchronize(event); }),
             returns);
  documented("a stream's wait for an unrecorded event", cudaStreamWaitEvent(stream, event), cudaSuccess);
  documented("the time to an unrecorded event", cudaEventElapsedTime(&elapsed_ms, recorded(), event),
             cudaErrorInvalidResourceHandle);
  documented("recording null", cudaEventRecord(nullptr), cudaErrorInvalidResourceHandle);
  documented("recording with unknown flags", cudaEventRecordWithFlags(event, stream, 0x10), cudaErrorInvalidValue);
  documented("waiting with unknown flags", cudaStreamWaitEvent(stream, event, 0x10), cudaErrorInvalidValue);
  left_open("an external record outside a capture", cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  left_open("an external wait outside a capture", cudaStreamWaitEvent(stream, recorded(other), cudaEventWaitExternal));

  documented("cudaEventRecord", beside_spin(stream, [&] { return cudaEventRecord(event, stream); }), returns);
  documented("cudaEventRecordWithFlags", beside_spin(stream, [&] { return cudaEventRecordWithFlags(event, stream); }),
             returns);
  documented("cudaEventQuery", beside_spin(stream, [&] { return cudaEventQuery(recorded(stream)); }),
             cudaErrorNotReady);
  documented("cudaEventSynchronize", beside_spin(stream, [&] { return cudaEventSynchronize(recorded(stream)); }),
             waits);
  documented("cudaEventSynchronize, for another stream",
             beside_spin(stream, [&] { return cudaEventSynchronize(recorded(other)); }), returns);
  documented("cudaStreamWaitEvent", beside_spin(stream, [&] { return cudaStreamWaitEvent(other, recorded(stream)); }),
             returns);
  documented("cudaEventDestroy", beside_spin(stream, [&] { return cudaEventDestroy(recorded(stream)); }), returns);

  cudaEvent_t start = recorded(stream);
  ok(spin(stream));
  cudaEvent_t end = recorded(stream);
  documented("the time to an event that is still to come", cudaEventElapsedTime(&elapsed_ms, start, end),
             cudaErrorNotReady);
  ok(cudaEventSynchronize(end));
  ok(cudaEventElapsedTime(&elapsed_ms, start, end));
  documented("spins between two events", std::lround(elapsed_ms / spin_ms), 1);
  ok(cudaEventElapsedTime(&elapsed_ms, end, start));
  left_open("spins backwards", std::lround(elapsed_ms / spin_ms));
  documented("the time into null", cudaEventElapsedTime(nullptr, start, end), cudaErrorInvalidValue);
  cudaEvent_t untimed = new_event(cudaEventDisableTiming);
  ok(cudaEventRecord(untimed, stream));
  ok(cudaEventSynchronize(untimed));
  documented("the time to an event without timing", cudaEventElapsedTime(&elapsed_ms, start, untimed),
             cudaErrorInvalidResourceHandle);

  documented("spins joined by an event that is then destroyed", spins_of([&] {
               ok(spin(stream));
               cudaEvent_t brief = recorded(stream);
               ok(cudaStreamWaitEvent(other, brief));
               ok(cudaEventDestroy(brief));
               ok(spin(other));
             }),
             2);
  documented("spins when the event is recorded again after the wait", spins_of([&] {
               ok(cudaEventRecord(event, stream));
               ok(cudaStreamWaitEvent(other, event));
               ok(spin(stream));
               ok(cudaEventRecord(event, stream));
               ok(spin(other));
             }),
             1);
}

} // namespace conformance

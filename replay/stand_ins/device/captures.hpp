#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <list>
#include <set>
#include <thread>
#include <vector>

namespace nodetwin::live {

/// A stream capture that is under way.
struct Capture {
  cudaGraph_t graph = nullptr;
  std::uint64_t id = 0;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  std::vector<cudaStream_t> streams{}; ///< The one that began it, then those that have joined.
  std::set<cudaEvent_t> events{};      ///< Those that were recorded in it.
  bool is_invalid = false;
};

/// CUDA's rules for what may be done during a capture. A check that fails invalidates the captures that forbid the
/// call, and throws the cudaError_t.
class Captures {
public:
  /// What cudaThreadExchangeStreamCaptureMode sets.
  static cudaStreamCaptureMode& thread_mode();

  void begin(CUstream_st& stream, cudaStreamCaptureMode mode);
  void join(CUstream_st& stream, cudaGraph_t graph);
  /// Moves the event's record into that capture, or with null out of any.
  void place(CUevent_st& event, cudaGraph_t graph);
  /// Frees its streams and events. The caller owns the graph.
  void end(cudaGraph_t graph);
  /// An event whose last record was in a capture that has ended is of no use, until it is recorded again.
  bool is_spent(const CUevent_st& event) const;
  void note_record(std::uint32_t event) { spent_events_.erase(event); }
  Capture& of(cudaGraph_t graph);
  [[noreturn]] void fail(cudaGraph_t graph, cudaError_t error);

  /// Whether the device's legacy stream would have to wait for a stream that is capturing.
  bool blocks_legacy_stream(int device) const;
  void check_legacy_use(int device);
  void check_device_wait(int device);
  /// For a call that no graph could repeat. The modes of the captures and of this thread decide.
  void check_unsafe_call();

private:
  template <class Forbids>
  void check(cudaError_t error, const Forbids& forbids);

  std::list<Capture> captures_;
  std::set<std::uint32_t> spent_events_; ///< By their ids.
  std::uint64_t captures_made_ = 0;
};

} // namespace nodetwin::live

#pragma once

#include "tests/live/conformance/program/kernels.hpp"

#include <functional>
#include <string>

/// Each observation is a line: its subject and name, the runtime's answer, and the answer that CUDA's documentation
/// gives or "open", with tabs between them. No answer depends on the machine's speed.
namespace conformance {

struct Answer {
  Answer(cudaError_t error) : text(cudaGetErrorName(error)) {}
  Answer(bool holds) : text(holds ? "yes" : "no") {}
  Answer(const char* words) : text(words) {}
  Answer(std::string words) : text(std::move(words)) {}
  /// Integers and CUDA's enumerations.
  template <class Number>
  Answer(Number number) : text(std::to_string(static_cast<long long>(number))) {}

  std::string text;
};

void begin_subject(const std::string& subject);
/// Both clear the last error.
void documented(const std::string& name, const Answer& answer, const Answer& expected);
void left_open(const std::string& name, const Answer& answer);
/// For a call that only prepares an observation. It has a line only if it fails.
void ok(cudaError_t error, int line = __builtin_LINE());

inline constexpr const char* waits = "waits";
inline constexpr const char* returns = "returns at once";

using Action = std::function<void()>;
/// Until the action has returned, and until the current device is idle too.
double host_ms(const Action& action);
double total_ms(const Action& action);
/// The latter, in lengths of the spinning kernel.
long spins_of(const Action& action);
/// `waits` or `returns`: what the call does while a kernel spins in that stream. Or the call's error.
Answer beside_spin(cudaStream_t stream, const std::function<cudaError_t()>& call);

cudaError_t spin(cudaStream_t stream = nullptr);
cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking);
cudaEvent_t new_event(unsigned flags = cudaEventDefault);
cudaEvent_t recorded(cudaStream_t stream = nullptr);
char* on_device(std::size_t bytes);
char* pinned(std::size_t bytes);
char* managed(std::size_t bytes);
/// Once the device is idle, with a dot for each zero byte.
std::string bytes_at(const void* address, std::size_t count);
int attribute(cudaDeviceAttr which);
int device_count();

/// A host function that adds 1 to an int.
void count_call(void* counter);
/// What `work` queues in the stream, as a graph.
cudaGraph_t captured(cudaStream_t stream, const Action& work);
cudaGraphExec_t instantiated(cudaGraph_t graph);
/// To a device or to cudaCpuDeviceId, in CUDA 12 and 13 alike.
cudaError_t prefetch(const void* address, std::size_t bytes, int device, cudaStream_t stream = nullptr);
cudaError_t advise(const void* address, std::size_t bytes, cudaMemoryAdvise advice);

void observe_errors();
void observe_devices();
void observe_properties();
void observe_memory();
void observe_managed_memory();
void observe_pools();
void observe_copies();
void observe_memsets();
void observe_streams();
void observe_events();
void observe_per_thread_streams();
void observe_kernels();
void observe_captures();
void observe_graphs();
void observe_blocking_launches();
void observe_one_queue();
void observe_reset();
void observe_implicit_order();
void observe_cublas_arguments();
void observe_cublas_handles();
void observe_cublas_light();

} // namespace conformance

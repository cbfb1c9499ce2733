/// Asks CUDA's runtime, or its stand-in, about each call that the stand-in offers: its errors, whether it blocks, and
/// how it orders work. It uses one GPU. Usage: conformance SUBJECT, or conformance --subjects.
#include "tests/live/conformance/program/observe.hpp"

#include <cstdio>
#include <cstdlib>

using namespace conformance;

namespace {

struct Subject {
  const char* name;
  void (*observe)();
  const char* variable = nullptr; ///< It is set to 1 before CUDA starts.
};

constexpr Subject subjects[] = {
    {"errors", observe_errors},
    {"devices", observe_devices},
    {"properties", observe_properties},
    {"memory", observe_memory},
    {"managed", observe_managed_memory},
    {"pools", observe_pools},
    {"copies", observe_copies},
    {"memsets", observe_memsets},
    {"streams", observe_streams},
    {"events", observe_events},
    {"per-thread", observe_per_thread_streams},
    {"kernels", observe_kernels},
    {"captures", observe_captures},
    {"graphs", observe_graphs},
    {"blocking-launches", observe_blocking_launches, "CUDA_LAUNCH_BLOCKING"},
    {"one-queue", observe_one_queue, "CUDA_DEVICE_MAX_CONNECTIONS"},
    {"reset", observe_reset},
    {"implicit-order", observe_implicit_order},
#ifdef NODETWIN_HAS_CUBLAS
    {"cublas-arguments", observe_cublas_arguments},
    {"cublas-handles", observe_cublas_handles},
    {"cublas-light", observe_cublas_light},
#endif
};

/// CUDA loads code at its first use, and may wait for the device then.
void warm_up() {
  constexpr std::size_t bytes = 1024;
  char* memory = on_device(2 * bytes);
  int calls = 0;
  ok(spin());
  ok(cudaLaunchKernel(empty_kernel(), 1, 1, nullptr, 0, nullptr));
  ok(cudaMemset(memory, 0, bytes));
  ok(cudaMemset2D(memory, bytes, 0, 1, 2));
  ok(cudaMemcpy(memory + bytes, memory, bytes, cudaMemcpyDeviceToDevice));
  ok(cudaMemcpyToSymbol(table_symbol(), memory, table_bytes, 0, cudaMemcpyDeviceToDevice));
  ok(cudaLaunchHostFunc(nullptr, count_call, &calls));
  ok(cudaDeviceSynchronize());
}

} // namespace

int main(int argc, char** argv) {
  const std::string wanted = argc == 2 ? argv[1] : "";
  for (const Subject& subject : subjects) {
    if (wanted == "--subjects")
      std::puts(subject.name);
    if (wanted != subject.name)
      continue;
    if (subject.variable != nullptr)
      setenv(subject.variable, "1", 1);
    begin_subject(subject.name);
    warm_up();
    subject.observe();
    documented("the last wait", cudaDeviceSynchronize(), cudaSuccess);
    return 0;
  }
  if (wanted == "--subjects")
    return 0;
  std::fputs("usage: conformance SUBJECT, or conformance --subjects\n", stderr);
  return 2;
}

#include "replay/stand_ins/cudart/release.hpp"
#include "replay/stand_ins/device/properties.hpp"

#include <algorithm>

using namespace nodetwin::live;

namespace {

/// An argument of one launch can itself make a launch.
std::vector<cudaLaunchConfig_t>& configurations() {
  thread_local std::vector<cudaLaunchConfig_t> stack;
  return stack;
}

/// All the blocks of a cooperative launch must be on the device at once.
void check_cooperative(const DeviceFacts& facts, const Request& launch) {
  const auto room = resident_blocks(facts, launch.threads, launch.shared_bytes) * facts.multiprocessors;
  Api::require(launch.count <= static_cast<std::uint64_t>(room), cudaErrorCooperativeLaunchTooLarge);
}

void check_cluster(const DeviceFacts& facts, const KernelEntry& kernel, dim3 grid, dim3 cluster) {
  constexpr std::uint64_t portable_blocks = 8;
  const std::uint64_t most_blocks = kernel.allows_large_clusters ? 2 * portable_blocks : portable_blocks;
  const std::uint64_t blocks = std::uint64_t{cluster.x} * cluster.y * cluster.z;
  if (blocks == 0)
    return;
  const bool divides_the_grid = grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0;
  Api::require(divides_the_grid && blocks <= (facts.major >= hopper ? most_blocks : 1), cudaErrorInvalidClusterSize);
}

/// Checks or warns about the attribute. Returns the event that it asks the launch to record, if any.
cudaEvent_t apply_attribute(Api& call, const cudaLaunchAttribute& attribute, const void* function, dim3 grid,
                            const Request& launch) {
  constexpr int launch_completion_event = 12; // CUDA 12.3 named it. Its value starts like a programmatic event's.
  const DeviceFacts& facts = call.facts(Api::current_device());
  const auto& value = attribute.val;
  const auto warn_of_early_start = [&] {
    call.link.warn_once(
        "the program lets a kernel start before another has ended, which is not simulated: it waits for "
        "the end");
  };
  switch (static_cast<int>(attribute.id)) {
  case cudaLaunchAttributeIgnore:
    break;
  case cudaLaunchAttributeCooperative:
    if (value.cooperative != 0)
      check_cooperative(facts, launch);
    break;
  case cudaLaunchAttributeClusterDimension:
    check_cluster(facts, call.kernel(function), grid, {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z});
    break;
  case cudaLaunchAttributePriority:
    call.note_priority(value.priority);
    break;
  case cudaLaunchAttributeProgrammaticStreamSerialization:
    if (value.programmaticStreamSerializationAllowed != 0)
      warn_of_early_start();
    break;
  case cudaLaunchAttributeProgrammaticEvent:
  case launch_completion_event:
    warn_of_early_start();
    return &call.event(value.programmaticEvent.event);
  default:
    call.link.warn_once("the program gives kernels launch attribute " + std::to_string(attribute.id) +
                        ", which does not change their times here");
  }
  return nullptr;
}

/// CUDA 12 checks a launch's shape itself. CUDA 13 leaves that to the driver, whose error also spoils a capture.
void check_shape(Api& call, const cudaLaunchConfig_t& launch) {
  constexpr int cuda_13 = 13000;
  if (fits_a_device(launch.gridDim, launch.blockDim))
    return;
  Api::require(offered_release() >= cuda_13, cudaErrorInvalidConfiguration);
  if (CUgraph_st* capture = call.stream(launch.stream).capture)
    call.state.captures.fail(capture, cudaErrorInvalidValue);
}

cudaError_t launch_kernel(const void* function, void** arguments, const cudaLaunchConfig_t& launch) {
  return api([&](Api& call) {
    check_shape(call, launch);
    Operation kernel = call.launch(function, launch.gridDim, launch.blockDim, launch.dynamicSmemBytes, arguments);
    Api::require(call.find_stream(launch.stream).device == Api::current_device(), cudaErrorInvalidResourceHandle);
    Api::require(launch.attrs != nullptr || launch.numAttrs == 0);
    std::vector<cudaEvent_t> events;
    for (const cudaLaunchAttribute& attribute : std::span(launch.attrs, launch.numAttrs))
      if (CUevent_st* event = apply_attribute(call, attribute, function, launch.gridDim, kernel.request))
        events.push_back(event);
    call.submit(launch.stream, std::move(kernel));
    for (CUevent_st* event : events)
      call.record(event, launch.stream);
  });
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the code that nvcc writes calls these.
extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream, nullptr, 0});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  if (configurations().empty())
    return cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t last = configurations().back();
  configurations().pop_back();
  *grid = last.gridDim;
  *block = last.blockDim;
  *shared_bytes = last.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = last.stream;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
  return launch_kernel(kernel, arguments, {grid, block, shared_bytes, stream, nullptr, 0});
}

cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    std::size_t shared_bytes, cudaStream_t stream) {
  return __cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes,
                            stream == nullptr ? cudaStreamPerThread : stream);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, std::size_t sharedMem,
                             cudaStream_t stream) {
  return launch_kernel(func, args, {gridDim, blockDim, sharedMem, named(stream), nullptr, 0});
}

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                        std::size_t sharedMem, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  return launch_kernel(func, args, {gridDim, blockDim, sharedMem, named(stream), &cooperative, 1});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  if (config == nullptr)
    return Api::last_error() = cudaErrorInvalidValue;
  cudaLaunchConfig_t launch = *config;
  launch.stream = named(launch.stream);
  return launch_kernel(func, args, launch);
}
}

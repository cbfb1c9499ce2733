#include "replay/stand_ins/device/state.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace nodetwin::live {
namespace {

State& the_state() {
  static auto* const state = new State; // The program's own destructors still use it.
  return *state;
}

std::int16_t device_of(const Allocation* allocation) {
  return allocation != nullptr && allocation->is_on_device() ? static_cast<std::int16_t>(allocation->device) : in_ram;
}

thread_local bool is_in_host_function = false;

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

/// 0 if CUDA_DEVICE_MAX_CONNECTIONS leaves it to CUDA.
std::uint64_t hardware_queues() {
  constexpr long most_queues = 32;
  static const long count = std::clamp(number_in("CUDA_DEVICE_MAX_CONNECTIONS"), 0L, most_queues);
  return static_cast<std::uint64_t>(count);
}

/// As Request::threads has it.
std::uint32_t row_bytes(const Region& dst, const Region& src, const Extent& extent) {
  const bool is_contiguous = extent.reach(dst) == extent.bytes() && extent.reach(src) == extent.bytes();
  return is_contiguous || extent.width > UINT32_MAX ? 0 : static_cast<std::uint32_t>(extent.width);
}

std::uint64_t count_of(dim3 shape) {
  return std::uint64_t{shape.x} * shape.y * shape.z;
}

bool may_reach(const State& state, int device, const Allocation& memory) {
  const bool pool_admits_it = memory.pool != nullptr && memory.pool->peers.contains(device);
  return state.devices[device].peers.contains(memory.device) || pool_admits_it;
}

} // namespace

bool launches_block() {
  static const bool is_set = number_in("CUDA_LAUNCH_BLOCKING") != 0;
  return is_set;
}

Operation host_function(Link::Action function) {
  return {{.verb = Verb::Gate}, [function = std::move(function)] {
            is_in_host_function = true;
            function();
            is_in_host_function = false;
          }};
}

Api::Api(Devices devices) : link(Link::get()), lock(link.lock()), state(the_state()) {
  if (devices == Devices::NotNeeded)
    return;
  if (!std::exchange(state.has_opened_devices, true)) {
    link.open_devices();
    state.devices.resize(link.shared().device_count);
  }
  require(!state.devices.empty(), cudaErrorNoDevice);
}

int& Api::current_device() {
  thread_local int device = 0;
  return device;
}

cudaError_t& Api::last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

const DeviceFacts& Api::facts(int device) const {
  require(device >= 0 && device < std::ssize(state.devices), cudaErrorInvalidDevice);
  return link.shared().devices.at(device);
}

std::size_t Api::free_bytes(int device) const {
  // What a context takes of an H100's 80 GB.
  constexpr std::size_t context_share = 160;
  const std::size_t total = facts(device).memory_bytes;
  return total - total / context_share - state.devices[device].used_bytes;
}

void* Api::allocate(std::size_t bytes, Space space, unsigned flags, int device) {
  if (bytes == 0)
    return nullptr;
  require(space != Space::Device || (bytes <= free_bytes(device) && footprint(bytes) <= free_bytes(device)),
          cudaErrorMemoryAllocation);
  void* start = state.memory.allocate(bytes, space, device, flags);
  require(start != nullptr || space == Space::Device, cudaErrorMemoryAllocation);
  if (start == nullptr)
    link.refuse("this machine has no address space for the program's device memory; raise 'ulimit -v', or allow "
                "overcommitted memory");
  if (space == Space::Device)
    link.tell({.verb = Verb::Allocated,
               .device = static_cast<std::int16_t>(device),
               .count = state.devices[device].used_bytes += footprint(bytes)});
  state.results.note_allocation(start);
  if (space != Space::Device && space != Space::Managed && (flags & cudaHostAllocMapped) != 0)
    state.results.note_mapping();
  return start;
}

Allocation& Api::allocated_at(const void* address, bool on_device) {
  Allocation& allocation = out(state.memory.find(address));
  require(allocation.start == address && allocation.is_on_device() == on_device &&
          allocation.space != Space::Registered);
  return allocation;
}

void Api::release(const Allocation& allocation) {
  if (allocation.pool != nullptr)
    allocation.pool->figures[cudaMemPoolAttrUsedMemCurrent] -= allocation.bytes;
  if (allocation.space == Space::Device)
    link.tell({.verb = Verb::Allocated,
               .device = static_cast<std::int16_t>(allocation.device),
               .count = state.devices[allocation.device].used_bytes -= footprint(allocation.bytes)});
  state.memory.remove(Allocation(allocation));
}

void* Api::address_of(const void* symbol, std::size_t offset, std::size_t bytes) {
  const auto known = state.symbols.find(symbol);
  require(known != state.symbols.end(), cudaErrorInvalidSymbol);
  require(offset <= known->second.bytes && bytes <= known->second.bytes - offset);
  void*& address = known->second.addresses[current_device()];
  if (address == nullptr)
    address = allocate(known->second.bytes, Space::Device);
  state.results.note_variable(address, known->second.is_constant);
  return static_cast<std::byte*>(address) + offset;
}

CUstream_st* Api::new_stream(int device, StreamFlavour flavour) {
  auto* made =
      new CUstream_st{state.streams_made++, device, flavour == NonBlocking ? unsigned{cudaStreamNonBlocking} : 0U};
  state.streams.insert(made);
  link.tell({.verb = Verb::NewStream,
             .flags = flavour,
             .device = static_cast<std::int16_t>(device),
             .stream = made->id,
             .count = hardware_queues()});
  return made;
}

CUstream_st& Api::find_stream(cudaStream_t handle) {
  const int device = current_device();
  if (handle == nullptr || handle == cudaStreamLegacy) {
    CUstream_st*& legacy = state.devices.at(device).legacy;
    return *(legacy = legacy != nullptr ? legacy : new_stream(device, Legacy));
  }
  if (handle == cudaStreamPerThread) {
    thread_local std::array<CUstream_st*, 256> own_streams{};
    CUstream_st*& own = own_streams.at(device);
    if (own == nullptr)
      link.take_turn(lock);
    return *(own = own != nullptr ? own : new_stream(device, Blocking));
  }
  require(state.streams.contains(handle), cudaErrorInvalidResourceHandle);
  return *handle;
}

CUstream_st& Api::stream(cudaStream_t handle) {
  require(!is_in_host_function, cudaErrorNotPermitted);
  CUstream_st& found = find_stream(handle);
  if (&found == state.devices[found.device].legacy)
    state.captures.check_legacy_use(found.device);
  if (found.capture != nullptr)
    require(!state.captures.of(found.capture).is_invalid, cudaErrorStreamCaptureInvalidated);
  return found;
}

CUstream_st& Api::running_stream(cudaStream_t handle) {
  CUstream_st& found = stream(handle);
  if (found.capture != nullptr)
    state.captures.fail(found.capture, cudaErrorStreamCaptureUnsupported);
  return found;
}

CUevent_st& Api::event(cudaEvent_t handle) const {
  require(state.events.contains(handle), cudaErrorInvalidResourceHandle);
  return *handle;
}

void Api::record(cudaEvent_t handle, cudaStream_t stream_handle, bool is_external) {
  CUevent_st& recorded = event(handle);
  const CUstream_st& on = stream(stream_handle);
  require(on.device == recorded.device, cudaErrorInvalidResourceHandle);
  recorded.is_recorded = true;
  state.captures.place(recorded, is_external ? nullptr : on.capture);
  recorded.captured_tails = on.captured_tails;
  if (recorded.capture == nullptr)
    submit(stream_handle, {{.verb = Verb::Record, .id = recorded.id}});
}

int Api::note_priority(int priority) {
  if (priority < 0)
    link.warn_once(
        "the program gives streams or kernels priorities, which are not simulated: kernels start in the order "
        "in which they become ready");
  return std::clamp(priority, greatest_priority, 0);
}

KernelEntry& Api::kernel(const void* function) {
  const auto known = state.kernels.find(function);
  require(known != state.kernels.end(), cudaErrorInvalidDeviceFunction);
  return known->second;
}

void Api::begin_immediate_call() {
  require(!is_in_host_function, cudaErrorNotPermitted);
  state.captures.check_unsafe_call();
}

void Api::synchronize_device() {
  require(!is_in_host_function, cudaErrorNotPermitted);
  state.captures.check_device_wait(current_device());
  call({.verb = Verb::DeviceSync, .device = static_cast<std::int16_t>(current_device())});
}

bool fits_a_device(dim3 grid, dim3 block) {
  constexpr std::uint64_t most_threads = 1024;
  constexpr unsigned most_layers_of_threads = 64;
  constexpr unsigned most_rows = 65535;
  const bool grid_fits = count_of(grid) > 0 && grid.x <= INT32_MAX && grid.y <= most_rows && grid.z <= most_rows;
  return grid_fits && count_of(block) > 0 && count_of(block) <= most_threads && block.z <= most_layers_of_threads;
}

Operation Api::launch(const void* function, dim3 grid, dim3 block, std::size_t shared_bytes, void** arguments) {
  KernelEntry& kernel = this->kernel(function);
  require(fits_a_device(grid, block) && count_of(block) <= kernel.limits().most_threads);
  if (const auto [x, y, z] = kernel.limits().cluster; x * y * z > 0)
    require(grid.x % x == 0 && grid.y % y == 0 && grid.z % z == 0, cudaErrorInvalidClusterSize);
  require(shared_bytes <= static_cast<std::size_t>(kernel.dynamic_shared_limit(current_device())));
  LaunchPointers pointers = pointers_of(kernel, arguments);
  if (!kernel.id) {
    kernel.id = state.kernels_named++;
    link.tell({.verb = Verb::NameKernel, .id = *kernel.id}, kernel.symbol);
  }
  return {.request = {.verb = Verb::Launch,
                      .id = *kernel.id,
                      .threads = static_cast<std::uint32_t>(count_of(block)),
                      .shared_bytes = static_cast<std::uint32_t>(shared_bytes),
                      .count = count_of(grid)},
          .pointers = std::move(pointers)};
}

Operation Api::copy(const Region& dst, const Region& src, const Extent& extent, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (extent.bytes() == 0)
    return {};
  require(extent.height * extent.depth == 1 || (extent.width <= dst.pitch && extent.width <= src.pitch),
          cudaErrorInvalidPitchValue);
  const Allocation* source = state.memory.find(src.start);
  const Allocation* target = state.memory.find(dst.start);
  // Addresses are unified, so CUDA goes by them. It still refuses ordinary memory where a device's was announced.
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  require(source != nullptr ? source->holds(src.start, extent.reach(src)) : src.start != nullptr && !from_device);
  require(target != nullptr ? target->holds(dst.start, extent.reach(dst)) : dst.start != nullptr && !to_device);

  const auto is_pageable_with_gaps = [&](const Allocation* memory, const Region& end) {
    return memory == nullptr && extent.reach(end) != extent.bytes();
  };
  Request request{.verb = Verb::Copy,
                  .device = device_of(source),
                  .peer = device_of(target),
                  .threads = row_bytes(dst, src, extent),
                  .has_pageable_gaps = is_pageable_with_gaps(source, src) || is_pageable_with_gaps(target, dst),
                  .count = extent.bytes()};
  const auto is_warm = [&] {
    return state.recent_buffers.touch(source == nullptr ? src.start : dst.start, extent.bytes());
  };
  for (const Allocation* end : {source, target})
    if (end == nullptr)
      request.flags |= static_cast<std::uint8_t>(is_warm() ? Pageable | Warm : Pageable);
    else if (end->space == Space::WriteCombined)
      request.flags |= WriteCombined;
  const bool joins_two_devices = request.device != in_ram && request.peer != in_ram && request.device != request.peer;
  if (joins_two_devices && !may_reach(state, request.device, *target) && !may_reach(state, request.peer, *source))
    request.flags |= Staged;
  return {request, [&memory = state.memory, dst, src, extent] { memory.copy(dst, src, extent); },
          TouchedBytes{dst, src, extent}};
}

Operation Api::fill(const Region& dst, int value, std::size_t value_bytes, const Extent& extent) {
  if (extent.bytes() == 0)
    return {};
  const Allocation* target = state.memory.find(dst.start);
  require(target != nullptr && target->holds(dst.start, extent.reach(dst)) &&
          (extent.height * extent.depth == 1 || extent.width <= dst.pitch));
  const int kept = value_bytes == 1 ? value & 0xFF : value;
  const std::int16_t place = target->is_on_device() ? std::int16_t{0} : in_ram;
  return {{.verb = Verb::Memset, .peer = place, .threads = row_bytes(dst, dst, extent), .count = extent.bytes()},
          [&memory = state.memory, dst, kept, value_bytes, extent] { memory.fill(dst, kept, value_bytes, extent); },
          TouchedBytes{dst, {}, extent}};
}

Request Api::prepare(const Operation& operation, const CUstream_st& on) {
  Request request = operation.request;
  request.stream = on.id;
  if (request.verb == Verb::Record)
    state.captures.note_record(request.id);
  if (request.verb == Verb::Gate)
    link.order_function(request, operation.action);
  else if (Link::Action move = note_effects(operation, on))
    link.order_bytes(request, std::move(move));
  return request;
}

void Api::submit(cudaStream_t handle, Operation operation, bool is_synchronous) {
  const bool acts_at_once = is_synchronous || (operation.request.flags & Fenced) != 0;
  CUstream_st& on = acts_at_once ? running_stream(handle) : stream(handle);
  if (operation.request.verb == Verb::Pause)
    return;
  if (on.capture != nullptr) {
    operation.device = on.device;
    on.captured_tails = {on.capture->add(std::move(operation), on.captured_tails)};
    return;
  }
  // The program may use a pageable buffer again as soon as the call returns, so bytes that must wait hold the call.
  if (is_synchronous || ((operation.request.flags & Pageable) != 0 && link.has_functions_pending()))
    operation.request.flags |= Synchronous;
  const Request request = prepare(operation, on);
  call(request);
  if (request.verb == Verb::Launch && launches_block())
    call({.verb = Verb::StreamSync, .stream = request.stream});
}

Operation copy_3d(Api& call, const cudaMemcpy3DParms& copy) {
  if (copy.srcArray != nullptr || copy.dstArray != nullptr)
    call.link.refuse("the program copies a CUDA array, which the stand-in runtime does not have");
  const auto region = [&](const cudaPitchedPtr& memory, const cudaPos& corner) {
    Api::require(copy.extent.depth <= 1 || corner.y + copy.extent.height <= memory.ysize, cudaErrorInvalidPitchValue);
    const std::size_t slice = memory.pitch * memory.ysize;
    return at(static_cast<std::byte*>(memory.ptr) + corner.z * slice + corner.y * memory.pitch + corner.x, memory.pitch,
              slice);
  };
  return call.copy(region(copy.dstPtr, copy.dstPos), region(copy.srcPtr, copy.srcPos),
                   {copy.extent.width, copy.extent.height, copy.extent.depth}, copy.kind);
}

} // namespace nodetwin::live

#include "replay/stand_ins/device/managed.hpp"

#include <algorithm>

using namespace nodetwin::live;

namespace {

std::size_t pitch_for(std::size_t width) {
  constexpr std::size_t alignment = 512;
  return (width + alignment - 1) / alignment * alignment;
}

/// A size that overflows becomes one that no device has.
std::size_t product(std::size_t count, std::size_t bytes) {
  return bytes != 0 && count > SIZE_MAX / bytes ? SIZE_MAX : count * bytes;
}

cudaError_t allocate_at_once(void** address, std::size_t bytes, Space space, unsigned flags = 0) {
  return api([&](Api& call) {
    Api::require(address != nullptr);
    if (bytes > 0)
      call.begin_immediate_call();
    *address = call.allocate(bytes, space, flags);
  });
}

/// Freeing waits for the device, unless the memory is a pool's.
cudaError_t free_memory(void* address, bool on_device) {
  return api([&](Api& call) {
    call.begin_immediate_call();
    if (address == nullptr)
      return;
    const Allocation& allocation = call.allocated_at(address, on_device);
    if (allocation.pool == nullptr || call.link.has_functions_pending())
      call.call({.verb = Verb::DeviceSync, .device = static_cast<std::int16_t>(allocation.device)});
    call.release(call.allocated_at(address, on_device));
  });
}

const Allocation& pinned_at(Api& call, const void* address) {
  const Allocation& allocation = out(call.state.memory.find(address));
  Api::require(!allocation.is_on_device());
  return allocation;
}

} // namespace

extern "C" {

cudaError_t cudaMalloc(void** devPtr, std::size_t size) {
  return allocate_at_once(devPtr, size, Space::Device);
}
cudaError_t cudaMallocHost(void** ptr, std::size_t size) {
  return cudaHostAlloc(ptr, size, cudaHostAllocDefault);
}
cudaError_t cudaFree(void* devPtr) {
  return free_memory(devPtr, true);
}
cudaError_t cudaFreeHost(void* ptr) {
  return free_memory(ptr, false);
}

cudaError_t cudaHostAlloc(void** pHost, std::size_t size, unsigned flags) {
  constexpr unsigned known_flags = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  if ((flags & ~known_flags) != 0)
    return Api::last_error() = cudaErrorInvalidValue;
  return allocate_at_once(pHost, size, (flags & cudaHostAllocWriteCombined) != 0 ? Space::WriteCombined : Space::Pinned,
                          flags);
}

cudaError_t cudaMallocManaged(void** devPtr, std::size_t size, unsigned flags) {
  return api([&](Api& call) {
    Api::require(devPtr != nullptr && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    call.begin_immediate_call();
    call.link.warn_once(
        "the program uses managed memory, whose page faults are not simulated: only its prefetches take time. "
        "Each is timed as a copy, even of pages that nobody has touched, which CUDA would only populate");
    *devPtr = call.allocate(size, Space::Managed, flags);
  });
}

cudaError_t cudaMallocPitch(void** devPtr, std::size_t* pitch, std::size_t width, std::size_t height) {
  if (pitch == nullptr)
    return Api::last_error() = cudaErrorInvalidValue;
  *pitch = pitch_for(width);
  return cudaMalloc(devPtr, product(std::max(*pitch, width), height));
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  if (pitchedDevPtr == nullptr)
    return Api::last_error() = cudaErrorInvalidValue;
  *pitchedDevPtr = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width,
                         product(extent.height, extent.depth));
}

cudaError_t cudaHostRegister(void* ptr, std::size_t size, unsigned flags) {
  return api([&](Api& call) {
    constexpr unsigned known_flags =
        cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    Api::require(ptr != nullptr && size > 0 && (flags & ~known_flags) == 0);
    call.begin_immediate_call();
    const Allocation* known = call.state.memory.find(ptr);
    Api::require(known == nullptr || known->space == Space::Registered);
    Api::require(!call.state.memory.overlaps(ptr, size), cudaErrorHostMemoryAlreadyRegistered);
    call.state.memory.add_registered(ptr, size, Api::current_device(), flags);
  });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return api([&](Api& call) {
    Api::require(ptr != nullptr);
    call.begin_immediate_call();
    const Allocation* allocation = call.state.memory.find(ptr);
    Api::require(allocation != nullptr, cudaErrorHostMemoryNotRegistered);
    Api::require(allocation->space == Space::Registered && allocation->start == ptr);
    call.call({.verb = Verb::DeviceSync, .device = static_cast<std::int16_t>(allocation->device)});
    call.release(out(call.state.memory.find(ptr)));
  });
}

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned flags) {
  return api([&](Api& call) {
    Api::require(flags == 0 && out(call.state.memory.find(pHost)).space != Space::Device);
    out(pDevice) = pHost;
    call.state.results.note_mapping();
  });
}

/// Addresses are unified, so all pinned memory is mapped.
cudaError_t cudaHostGetFlags(unsigned* pFlags, void* pHost) {
  return api([&](Api& call) { out(pFlags) = pinned_at(call, pHost).flags | cudaHostAllocMapped; });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return api([&](Api& call) {
    if (free != nullptr)
      *free = call.free_bytes(Api::current_device());
    if (total != nullptr)
      *total = call.facts(Api::current_device()).memory_bytes;
  });
}

/// It writes only the members that CUDA 12 has too.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return api([&](Api& call) {
    constexpr std::array<cudaMemoryType, 5> types{cudaMemoryTypeDevice, cudaMemoryTypeManaged, cudaMemoryTypeHost,
                                                  cudaMemoryTypeHost, cudaMemoryTypeHost};
    const Allocation* allocation = call.state.memory.find(ptr);
    void* address = const_cast<void*>(ptr);
    out(attributes).type =
        allocation == nullptr ? cudaMemoryTypeUnregistered : types.at(static_cast<std::size_t>(allocation->space));
    attributes->device = allocation == nullptr ? cudaInvalidDeviceId : allocation->device;
    attributes->devicePointer = allocation == nullptr ? nullptr : address;
    attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? nullptr : address;
  });
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return api([&](Api& call) { out(devPtr) = call.address_of(symbol, 0, 0); });
}

cudaError_t cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return api([&](Api& call) {
    Api::require(call.state.symbols.contains(symbol), cudaErrorInvalidSymbol);
    out(size) = call.state.symbols[symbol].bytes;
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* devPtr, std::size_t count, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return api([&](Api& call) {
    Api::require(flags == 0);
    prefetch(call, devPtr, count, place_of(location), named(stream));
  });
}

cudaError_t cudaMemAdvise(const void* devPtr, std::size_t count, cudaMemoryAdvise advice,
                          cudaMemLocation /*location*/) {
  return api([&](Api& call) { advise(call, devPtr, count, advice); });
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* devPtr, std::size_t length, unsigned flags) {
  return api([&](Api& call) {
    const CUstream_st& on = call.running_stream(named(stream));
    const Allocation& allocation = managed_range(call, devPtr, length);
    const bool is_legacy = &on == call.state.devices[on.device].legacy;
    Api::require(length == 0 || length == allocation.bytes);
    Api::require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                 (flags == cudaMemAttachSingle && !is_legacy));
  });
}
}

#include "replay/stand_ins/device/state.hpp"

#include <algorithm>

/// Stream-ordered allocation.
using namespace nodetwin::live;

namespace {

CUmemPoolHandle_st* new_pool(Api& call, int device) {
  call.facts(device);
  return *call.state.pools.insert(new CUmemPoolHandle_st{device}).first;
}

CUmemPoolHandle_st* default_pool_of(Api& call, int device) {
  call.facts(device);
  CUmemPoolHandle_st*& pool = call.state.devices[device].default_pool;
  if (pool == nullptr)
    pool = new_pool(call, device);
  return pool;
}

CUmemPoolHandle_st* current_pool_of(Api& call, int device) {
  CUmemPoolHandle_st* usual = default_pool_of(call, device);
  CUmemPoolHandle_st* chosen = call.state.devices[device].pool;
  return chosen != nullptr ? chosen : usual;
}

CUmemPoolHandle_st& pool_at(Api& call, cudaMemPool_t handle) {
  Api::require(call.state.pools.contains(handle));
  return *handle;
}

/// The others are 64 bits wide.
bool is_a_switch(cudaMemPoolAttr attribute) {
  Api::require(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh);
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

const CUstream_st& uncaptured_stream(Api& call, cudaStream_t handle) {
  const CUstream_st& stream = call.stream(handle);
  if (stream.capture != nullptr)
    call.link.refuse(
        "the program allocates or frees memory inside a captured graph, which the stand-in runtime does not support");
  call.begin_immediate_call();
  return stream;
}

void* allocate_from(Api& call, CUmemPoolHandle_st& pool, std::size_t bytes) {
  std::uint64_t& used = pool.figures[cudaMemPoolAttrUsedMemCurrent];
  void* start = call.allocate(bytes, Space::Device, 0, pool.device);
  if (start == nullptr)
    return nullptr;
  Allocation& allocation = *call.state.memory.find(start);
  allocation.pool = &pool;
  allocation.outlives_resets = true;
  used += bytes;
  for (const cudaMemPoolAttr peak : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
    pool.figures[peak] = std::max(pool.figures[peak], used);
  return start;
}

} // namespace

extern "C" {

cudaError_t cudaMallocAsync(void** devPtr, std::size_t size, cudaStream_t hStream) {
  return api([&](Api& call) {
    void*& start = out(devPtr);
    start = allocate_from(call, *current_pool_of(call, uncaptured_stream(call, named(hStream)).device), size);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** ptr, std::size_t size, cudaMemPool_t memPool, cudaStream_t stream) {
  return api([&](Api& call) {
    void*& start = out(ptr);
    uncaptured_stream(call, named(stream));
    start = allocate_from(call, pool_at(call, memPool), size);
  });
}

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t hStream) {
  return api([&](Api& call) {
    const CUstream_st& stream = uncaptured_stream(call, named(hStream));
    // Bytes that wait behind a host function may still need it.
    if (call.link.has_functions_pending())
      call.call({.verb = Verb::StreamSync, .stream = stream.id});
    if (devPtr != nullptr)
      call.release(call.allocated_at(devPtr, true));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* memPool, int device) {
  return api([&](Api& call) { out(memPool) = default_pool_of(call, device); });
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* memPool, int device) {
  return api([&](Api& call) { out(memPool) = current_pool_of(call, device); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
  return api([&](Api& call) {
    call.facts(device);
    Api::require(pool_at(call, memPool).device == device);
    call.state.devices[device].pool = memPool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* memPool, const cudaMemPoolProps* poolProps) {
  return api([&](Api& call) {
    Api::require(memPool != nullptr && out(poolProps).allocType != cudaMemAllocationTypeInvalid);
    Api::require(poolProps->location.type != cudaMemLocationTypeInvalid);
    if (poolProps->location.type != cudaMemLocationTypeDevice || poolProps->allocType != cudaMemAllocationTypePinned)
      call.link.refuse("the program makes a pool of host or managed memory, which the stand-in runtime does not have");
    *memPool = new_pool(call, poolProps->location.id);
#if CUDART_VERSION >= 12020
    if (poolProps->maxSize > 0)
      call.link.warn_once("the program gives a pool a maxSize, which is ignored: an allocation that would fail on a "
                          "real GPU succeeds here while the device has memory");
#endif
  });
}

/// Its accounts stay, because allocations may outlive it.
cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
  return api([&](Api& call) {
    DeviceState& device = call.state.devices[pool_at(call, memPool).device];
    Api::require(memPool != device.default_pool);
    call.state.pools.erase(memPool);
    if (device.pool == memPool)
      device.pool = nullptr;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, std::size_t /*minBytesToKeep*/) {
  return api([&](Api& call) { pool_at(call, memPool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return api([&](Api& call) {
    CUmemPoolHandle_st& pool = pool_at(call, memPool);
    Api::require(value != nullptr && attr != cudaMemPoolAttrUsedMemCurrent &&
                 attr != cudaMemPoolAttrReservedMemCurrent);
    const std::uint64_t figure =
        is_a_switch(attr) ? (*static_cast<int*>(value) != 0 ? 1 : 0) : *static_cast<std::uint64_t*>(value);
    const bool is_a_peak = attr == cudaMemPoolAttrUsedMemHigh || attr == cudaMemPoolAttrReservedMemHigh;
    Api::require(!is_a_peak || figure == 0);
    pool.figures[attr] = is_a_peak ? pool.figures[cudaMemPoolAttrUsedMemCurrent] : figure;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return api([&](Api& call) {
    CUmemPoolHandle_st& pool = pool_at(call, memPool);
    if (attr == cudaMemPoolAttrReservedMemCurrent || attr == cudaMemPoolAttrReservedMemHigh)
      call.link.warn_once(
          "the program asks how much memory a pool has reserved; here a pool reserves only what is in use");
    const cudaMemPoolAttr kept_as = attr == cudaMemPoolAttrReservedMemCurrent ? cudaMemPoolAttrUsedMemCurrent : attr;
    if (is_a_switch(attr))
      out(static_cast<int*>(value)) = static_cast<int>(pool.figures[kept_as]);
    else
      out(static_cast<std::uint64_t*>(value)) = pool.figures[kept_as];
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const cudaMemAccessDesc* descList, std::size_t count) {
  return api([&](Api& call) {
    CUmemPoolHandle_st& pool = pool_at(call, memPool);
    Api::require(descList != nullptr || count == 0);
    for (const cudaMemAccessDesc& access : std::span(descList, count)) {
      Api::require(access.location.type == cudaMemLocationTypeDevice);
      const int device = access.location.id;
      const bool is_granted = access.flags != cudaMemAccessFlagsProtNone;
      const bool is_possible =
          device == pool.device ? is_granted : !is_granted || call.facts(device).reaches.at(pool.device);
      Api::require(is_possible, cudaErrorInvalidDevice);
      if (is_granted)
        pool.peers.insert(device);
      else
        pool.peers.erase(device);
    }
  });
}
}

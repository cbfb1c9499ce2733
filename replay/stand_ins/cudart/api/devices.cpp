#include "replay/stand_ins/cudart/release.hpp"
#include "replay/stand_ins/device/properties.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <map>
#include <utility>

using namespace nodetwin::live;

namespace {

DeviceState& current(Api& call) {
  return call.state.devices.at(Api::current_device());
}

void set_flags(DeviceState& device, unsigned flags) {
  const bool has_one_schedule = std::popcount(flags & cudaDeviceScheduleMask) <= 1;
  Api::require(has_one_schedule && (flags & ~unsigned{cudaDeviceMask}) == 0);
  device.flags = flags;
}

std::size_t& limit_of(Api& call, cudaLimit limit) {
  constexpr std::size_t printed_bytes_per_multiprocessor = 64U << 10U;
  const DeviceFacts& facts = call.facts(Api::current_device());
  DeviceState& device = current(call);
  if (device.limits.empty())
    device.limits = {
        {cudaLimitStackSize, 1024},
        {cudaLimitPrintfFifoSize, printed_bytes_per_multiprocessor * static_cast<std::size_t>(facts.multiprocessors)},
        {cudaLimitMallocHeapSize, 8U << 20U},
        {cudaLimitDevRuntimeSyncDepth, 2},
        {cudaLimitDevRuntimePendingLaunchCount, 2048},
        {cudaLimitMaxL2FetchGranularity, 64},
        {cudaLimitPersistingL2CacheSize, 0}};
  Api::require(device.limits.contains(limit));
  Api::require(limit != cudaLimitDevRuntimeSyncDepth || facts.major < hopper, cudaErrorUnsupportedLimit);
  return device.limits[limit];
}

} // namespace

extern "C" {

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  return api([&](Api&) { out(driverVersion) = CUDART_VERSION; });
}
cudaError_t cudaRuntimeGetVersion(int* runtimeVersion) {
  return api([&](Api&) { out(runtimeVersion) = offered_release(); });
}
cudaError_t cudaProfilerStart() {
  return cudaSuccess;
}
cudaError_t cudaProfilerStop() {
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api([&](Api& call) { out(count) = static_cast<int>(call.state.devices.size()); });
}
cudaError_t cudaGetDevice(int* device) {
  return api([&](Api&) { out(device) = Api::current_device(); });
}
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* prop) {
  return api([&](Api& call) {
    const cudaDeviceProp& wanted = out(prop);
    const auto suits = [&](int candidate) {
      const DeviceFacts& facts = call.facts(candidate);
      const bool is_new_enough = std::pair(facts.major, facts.minor) >= std::pair(wanted.major, wanted.minor);
      return is_new_enough && facts.memory_bytes >= wanted.totalGlobalMem;
    };
    out(device) = 0;
    for (int candidate = static_cast<int>(call.state.devices.size()) - 1; candidate >= 0; --candidate)
      if (suits(candidate))
        *device = candidate;
  });
}
cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return api([&](Api& call) {
    call.facts(device);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0)
      set_flags(call.state.devices[device], deviceFlags);
  });
}

cudaError_t cudaSetDevice(int device) {
  return api([&](Api& call) {
    call.facts(device);
    Api::current_device() = device;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return api([&](Api& call) { fill_properties(call, device, prop, sizeof *prop, &Property::offset); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return api([&](Api& call) { out(value) = attribute_of(call, attr, device); });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  return api([&](Api& call) {
    const int bus = attribute_of(call, cudaDevAttrPciBusId, device);
    Api::require(len > 0);
    Api::require(std::snprintf(&out(pciBusId), static_cast<std::size_t>(len), "0000:%02X:00.0", bus) < len);
  });
}

/// The domain or the function may be left out.
cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* pciBusId) {
  return api([&](Api& call) {
    std::array<unsigned, 3> parts{};
    const int count = std::sscanf(&out(pciBusId), "%x:%x:%x", parts.data(), &parts[1], &parts[2]);
    Api::require(device != nullptr && count >= 2);
    if (count == 2)
      parts = {0, parts[0], parts[1]};
    for (int candidate = 0; candidate < std::ssize(call.state.devices); ++candidate) {
      const auto bus = static_cast<unsigned>(attribute_of(call, cudaDevAttrPciBusId, candidate));
      if (parts == std::array{0U, bus, 0U}) {
        *device = candidate;
        return;
      }
    }
    throw cudaErrorInvalidDevice;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api([&](Api& call) { set_flags(current(call), flags); });
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api([&](Api& call) { out(flags) = current(call).flags | cudaDeviceMapHost; });
}
cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return api([&](Api& call) {
    call.begin_immediate_call();
    const bool has_changed = std::exchange(limit_of(call, limit), value) != value;
    if (has_changed && limit == cudaLimitStackSize)
      call.synchronize_device();
  });
}
cudaError_t cudaDeviceGetLimit(std::size_t* pValue, cudaLimit limit) {
  return api([&](Api& call) { out(pValue) = limit_of(call, limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cacheConfig) {
  return api([&](Api& call) {
    Api::require(static_cast<unsigned>(cacheConfig) <= cudaFuncCachePreferEqual);
    current(call).cache_preference = cacheConfig;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* pCacheConfig) {
  return api([&](Api& call) { out(pCacheConfig) = current(call).cache_preference; });
}

/// Since Maxwell, shared memory's banks have one size.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return api([&](Api&) { Api::require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte); });
}

/// The host goes on, but all later work waits for all that is queued.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return api([](Api& call) {
    call.call(
        {.verb = Verb::Record, .flags = Fenced, .stream = call.find_stream(nullptr).id, .id = call.new_event_id()});
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api([](Api& call) { call.synchronize_device(); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  if (leastPriority != nullptr)
    *leastPriority = 0;
  if (greatestPriority != nullptr)
    *greatestPriority = greatest_priority;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  return api([](Api& call) {
    call.synchronize_device();
    for (const Allocation& allocation : call.state.memory.of_device(Api::current_device()))
      call.release(allocation);
    for (auto& [handle, symbol] : call.state.symbols)
      symbol.addresses.erase(Api::current_device());
    for (DeviceState& other : call.state.devices)
      other.peers.erase(Api::current_device());
    DeviceState& device = current(call);
    device = {.used_bytes = device.used_bytes, .legacy = device.legacy, .default_pool = device.default_pool};
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  return api([&](Api& call) {
    call.facts(peerDevice);
    out(canAccessPeer) = call.facts(device).reaches.at(peerDevice) ? 1 : 0;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attr, int srcDevice, int dstDevice) {
  return api([&](Api& call) {
    call.facts(dstDevice);
    Api::require(srcDevice != dstDevice, cudaErrorInvalidDevice);
    const bool reaches = call.facts(srcDevice).reaches.at(dstDevice);
    Api::require(attr >= cudaDevP2PAttrPerformanceRank);
    const bool is_about_access =
        attr == cudaDevP2PAttrAccessSupported || attr == cudaDevP2PAttrCudaArrayAccessSupported;
    if (!is_about_access && reaches)
      call.link.warn_once(
          "the program asks for the rank or the atomics of a link between GPUs, which the platform does "
          "not give; it was told 0");
    out(value) = is_about_access && reaches ? 1 : 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags) {
  return api([&](Api& call) {
    call.facts(peerDevice);
    Api::require(flags == 0);
    Api::require(call.facts(Api::current_device()).reaches.at(peerDevice), cudaErrorPeerAccessUnsupported);
    Api::require(current(call).peers.insert(peerDevice).second, cudaErrorPeerAccessAlreadyEnabled);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice) {
  return api([&](Api& call) {
    call.facts(peerDevice);
    Api::require(current(call).peers.erase(peerDevice) == 1, cudaErrorPeerAccessNotEnabled);
  });
}
}

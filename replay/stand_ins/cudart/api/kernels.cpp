#include "replay/stand_ins/device/properties.hpp"

using namespace nodetwin::live;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the code that nvcc writes calls these.
extern "C" {

void** __cudaRegisterFatBinary(void* binary) {
  return new void*(binary);
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** module) {
  delete module;
}
char __cudaInitModule(void** /*module*/) {
  return 1;
}

void __cudaRegisterFunction(void** module, const char* host_function, char* /*device_function*/, const char* symbol,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_size*/,
                            dim3* /*grid_size*/, int* /*warp_size*/) {
  Api(Api::Devices::NotNeeded).state.kernels[host_function] = {symbol, module != nullptr ? *module : nullptr};
}

void __cudaRegisterVar(void** /*module*/, char* host_variable, char* /*device_address*/, const char* /*name*/,
                       int /*is_extern*/, std::size_t bytes, int is_constant, int /*is_global*/) {
  Api(Api::Devices::NotNeeded).state.symbols[host_variable] = {bytes, is_constant != 0};
}

void __cudaRegisterManagedVar(void** /*module*/, void** pointer, char* /*device_address*/, const char* /*name*/,
                              int /*is_extern*/, std::size_t bytes, int /*is_constant*/, int /*is_global*/) {
  Api call(Api::Devices::NotNeeded);
  *pointer = call.allocate(bytes, Space::Managed);
  call.state.memory.find(*pointer)->outlives_resets = true;
  call.state.results.note_variable(*pointer);
}

/// A kernel's handle is its function's address.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(function));
  return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

cudaError_t cudaGetKernel(cudaKernel_t* kernelPtr, const void* entryFuncAddr) {
  return api([&](Api& call) {
    call.kernel(entryFuncAddr);
    return __cudaGetKernel(&out(kernelPtr), entryFuncAddr);
  });
}

/// Its registers are a guess.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return api([&](Api& call) {
    const DeviceFacts& facts = call.facts(Api::current_device());
    const int version = 10 * facts.major + facts.minor;
    out(attr) = {};
    attr->maxThreadsPerBlock = static_cast<int>(call.kernel(func).limits().most_threads);
    attr->sharedSizeBytes = call.kernel(func).limits().static_shared_bytes;
    attr->numRegs = 32;
    attr->ptxVersion = attr->binaryVersion = version;
    attr->maxDynamicSharedSizeBytes = call.kernel(func).dynamic_shared_limit(Api::current_device());
    attr->nonPortableClusterSizeAllowed = call.kernel(func).allows_large_clusters ? 1 : 0;
    attr->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return api([&](Api& call) { out(name) = call.kernel(func).symbol.c_str(); });
}

/// Those that only tune a kernel are checked and forgotten, because its time is given.
cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return api([&](Api& call) {
    KernelEntry& kernel = call.kernel(func);
    const int device = Api::current_device();
    Api::require(attr >= cudaFuncAttributeMaxDynamicSharedMemorySize && attr < cudaFuncAttributeMax);
    if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      const int most_bytes = attribute_of(call, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
      Api::require(value >= 0 && value <= most_bytes - kernel.static_shared_bytes());
      kernel.most_dynamic_shared_bytes[device] = value;
    } else if (attr == cudaFuncAttributePreferredSharedMemoryCarveout) {
      Api::require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    } else if (attr == cudaFuncAttributeNonPortableClusterSizeAllowed) {
      kernel.allows_large_clusters = value != 0;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* func, cudaFuncCache cacheConfig) {
  return api([&](Api& call) {
    call.kernel(func);
    Api::require(static_cast<unsigned>(cacheConfig) <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* func, cudaSharedMemConfig /*config*/) {
  return api([&](Api& call) { call.kernel(func); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func, int blockSize,
                                                                   std::size_t dynamicSMemSize, unsigned flags) {
  return api([&](Api& call) {
    const int device = Api::current_device();
    const bool may_launch = dynamicSMemSize <= static_cast<std::size_t>(call.kernel(func).dynamic_shared_limit(device));
    Api::require(blockSize > 0 && flags <= cudaOccupancyDisableCachingOverride);
    call.link.warn_once(
        "the program asks for a kernel's occupancy; the answer counts threads and shared memory, but not registers");
    const std::size_t shared_bytes = dynamicSMemSize + call.kernel(func).limits().static_shared_bytes;
    out(numBlocks) =
        may_launch ? resident_blocks(call.facts(device), static_cast<std::uint64_t>(blockSize), shared_bytes) : 0;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func, int blockSize,
                                                          std::size_t dynamicSMemSize) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize, dynamicSMemSize,
                                                                cudaOccupancyDefault);
}
}

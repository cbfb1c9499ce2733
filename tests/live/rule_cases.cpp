/// Programs for the runtime's rules that need several GPUs or a known platform. Each prints "KEY FIGURE" lines.
#include "tests/live/conformance/program/observe.hpp"

#include <array>
#include <cstdio>
#include <map>

using namespace conformance;

namespace {

constexpr std::size_t megabyte = 1'000'000;

void tell(const std::string& key, double figure) {
  std::printf("%s %.9g\n", key.c_str(), figure);
}

void tell_ms(const std::string& key, const Action& work) {
  tell(key, host_ms([&] {
         work();
         for (int gpu = device_count() - 1; gpu >= 0; --gpu) {
           cudaSetDevice(gpu);
           cudaDeviceSynchronize();
         }
       }));
}

struct Gpu {
  explicit Gpu(int index) : number(index) {
    cudaSetDevice(number);
    stream = new_stream();
    memory = on_device(10 * megabyte);
  }
  /// The kernel leaves no room for another.
  cudaError_t fill() const {
    cudaSetDevice(number);
    return cudaLaunchKernel(spin_kernel(), 100'000, 1024, nullptr, 0, stream);
  }

  int number;
  cudaStream_t stream = nullptr;
  char* memory = nullptr;
};

void peer_copies() {
  constexpr std::size_t bytes = 10 * megabyte;
  const std::array gpus{Gpu(0), Gpu(1), Gpu(2), Gpu(3)};
  tell_ms("pairs", [&] {
    tell("host", host_ms([&] {
           for (const int source : {0, 2}) {
             cudaSetDevice(source);
             cudaMemcpyPeer(gpus[source + 1].memory, source + 1, gpus[source].memory, source, bytes);
           }
         }));
  });
  const auto between_kernels = [&](const std::string& key, const Action& copy) {
    tell_ms(key, [&] {
      gpus[1].fill();
      cudaSetDevice(2);
      copy();
      gpus[0].fill();
    });
  };
  cudaMemcpy3DPeerParms box{};
  box.srcPtr = make_cudaPitchedPtr(gpus[0].memory, bytes, bytes, 1);
  box.dstPtr = make_cudaPitchedPtr(gpus[1].memory, bytes, bytes, 1);
  box.dstDevice = 1;
  box.extent = make_cudaExtent(bytes, 1, 1);
  between_kernels("peer", [&] { cudaMemcpyPeer(gpus[1].memory, 1, gpus[0].memory, 0, bytes); });
  between_kernels("box", [&] { cudaMemcpy3DPeer(&box); });
  between_kernels("plain", [&] { cudaMemcpy(gpus[1].memory, gpus[0].memory, bytes, cudaMemcpyDefault); });
  between_kernels("queued", [&] { cudaMemcpyPeerAsync(gpus[1].memory, 1, gpus[0].memory, 0, bytes, gpus[2].stream); });
  cudaMemcpyPeer(gpus[1].memory, 1, gpus[0].memory, 0, bytes);
  cudaSetDevice(1);
  tell("target_waits", total_ms([] {}));
  tell("foreign_stream", spin(gpus[0].stream));
}

void peer_access() {
  constexpr std::size_t bytes = 1000 * megabyte;
  cudaMemPool_t pool = nullptr;
  void* pooled = nullptr;
  cudaSetDevice(1);
  char* target = on_device(bytes);
  cudaSetDevice(0);
  char* source = on_device(bytes);
  cudaMallocAsync(&pooled, bytes, nullptr);
  const auto copy_from = [&](const char* key, void* memory) {
    tell_ms(key, [&] { cudaMemcpyPeerAsync(target, 1, memory, 0, bytes); });
  };
  copy_from("staged", source);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolSetAccess(pool, &access, 1);
  copy_from("pooled", pooled);
  tell("enabled", cudaDeviceEnablePeerAccess(1, 0));
  tell("again", cudaDeviceEnablePeerAccess(1, 0));
  copy_from("direct", source);
  tell("disabled", cudaDeviceDisablePeerAccess(1));
  copy_from("staged_again", source);
}

void graphs_on_two_gpus() {
  const std::array gpus{Gpu(0), Gpu(1)};
  cudaSetDevice(0);
  cudaGraphExec_t forked = instantiated(captured(gpus[0].stream, [&] {
    cudaStreamWaitEvent(gpus[1].stream, recorded(gpus[0].stream));
    gpus[0].fill();
    gpus[1].fill();
    cudaStreamWaitEvent(gpus[0].stream, recorded(gpus[1].stream));
  }));
  tell_ms("captured", [&] { cudaGraphLaunch(forked, gpus[0].stream); });

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  const cudaKernelNodeParams launch{const_cast<void*>(spin_kernel()), 100'000, 1024, 0, nullptr, nullptr};
  cudaGraphCreate(&graph, 0);
  cudaSetDevice(1);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
  tell_ms("beside_the_first", [&] {
    cudaGraphLaunch(instantiated(graph), gpus[0].stream);
    cudaSetDevice(0);
    cudaLaunchKernel(spin_kernel(), 100'000, 1024, nullptr, 0, nullptr);
  });
  tell_ms("behind_the_second", [&] {
    cudaGraphLaunch(instantiated(graph), gpus[0].stream);
    gpus[1].fill();
  });
}

void prefetches() {
  constexpr std::size_t part = 1'024'000; // Whole pages.
  char* memory = managed(16 * part);
  tell_ms("up", [&] { prefetch(memory, 16 * part, 0); });
  tell_ms("already_there", [&] { prefetch(memory + part, part, 0); });
  tell_ms("down_in_parts", [&] {
    for (std::size_t index = 0; index < 8; ++index)
      prefetch(memory + 2 * index * part, part, cudaCpuDeviceId);
  });
  tell_ms("the_rest", [&] { prefetch(memory, 16 * part, cudaCpuDeviceId); });
  advise(memory, 4 * part, cudaMemAdviseSetReadMostly);
  tell_ms("up_again", [&] { prefetch(memory, 16 * part, 0); });
  tell_ms("not_duplicated", [&] { prefetch(memory, 16 * part, cudaCpuDeviceId); });
}

void limited_pool() {
#if CUDART_VERSION >= 12020
  cudaMemPoolProps limited{};
  limited.allocType = cudaMemAllocationTypePinned;
  limited.location.type = cudaMemLocationTypeDevice;
  limited.maxSize = 64U << 20U;
  cudaMemPool_t pool = nullptr;
  tell("made", cudaMemPoolCreate(&pool, &limited));
#endif
}

void pinned_memset() {
  char* host = pinned(10 * megabyte);
  tell("held", host_ms([&] { cudaMemset(host, 1, 10 * megabyte); }));
  tell_ms("queued", [&] { tell("not_held", host_ms([&] { cudaMemsetAsync(host, 0, 10 * megabyte); })); });
}

/// It also runs on a real GPU, when built with conformance/kernels.cu.
void rows() {
  constexpr std::size_t count = 10'000;
  constexpr std::size_t pitch = 2048;
  char* host = pinned(count * pitch);
  char* device = on_device(count * pitch);
  char* other = on_device(count * pitch);
  const auto time_rows = [](const std::string& key, char* dst, char* src, std::size_t width, std::size_t step) {
    const Action copy = [&] { cudaMemcpy2D(dst, step, src, step, width, count, cudaMemcpyDefault); };
    total_ms(copy);
    tell(key + std::to_string(width), total_ms(copy));
  };
  for (const std::size_t width : {4, 16, 64, 256, 1024}) {
    time_rows("up_", device, host, width, pitch);
    time_rows("down_", host, device, width, pitch);
    time_rows("within_", other, device, width, pitch);
    time_rows("packed_", device, host, width, width);
  }
  std::vector<char> pageable(count * pitch);
  time_rows("pageable_", device, pageable.data(), 64, pitch);
  time_rows("packed_pageable_", device, pageable.data(), 64, 64);
}

void staged_upload() {
  char* device = on_device(megabyte);
  const std::vector<char> first(megabyte);
  const std::vector<char> second(megabyte);
  tell_ms("alone", [&] { cudaMemcpyAsync(device, first.data(), megabyte, cudaMemcpyDefault); });
  spin();
  tell("behind_a_kernel", host_ms([&] { cudaMemcpyAsync(device, second.data(), megabyte, cudaMemcpyDefault); }));
}

void properties() {
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  tell("capability", 10 * device.major + device.minor);
  tell("threads", device.maxThreadsPerMultiProcessor);
  tell("shared_KiB", static_cast<double>(device.sharedMemPerBlockOptin) / 1024);
  tell("ratio", attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio));
  tell("clusters", attribute(cudaDevAttrClusterLaunch));
  tell("160_KiB", cudaFuncSetAttribute(spin_kernel(), cudaFuncAttributeMaxDynamicSharedMemorySize, 160 << 10));
  attribute(cudaDevAttrReserved92);
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  std::array<cudaLaunchAttribute, 2> given{early};
  given[1].id = cudaLaunchAttributeAccessPolicyWindow;
  const cudaLaunchConfig_t launch{1, 1, 0, nullptr, given.data(), 2};
  cudaLaunchKernelExC(&launch, spin_kernel(), nullptr);
}

void identity() {
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  tell("bus", device.pciBusID);
  tell("uuid", device.uuid.bytes[0]);
}

void many_streams() {
  tell_ms("alternating", [] {
    for (int made = 0; made < 100; ++made) {
      cudaStream_t stream = new_stream(cudaStreamDefault);
      spin(stream);
      cudaStreamDestroy(stream);
      spin();
    }
  });
  tell_ms("side_by_side", [] {
    for (int made = 0; made < 100; ++made)
      spin(new_stream(cudaStreamDefault));
    spin();
  });
}

void error_texts() {
  for (int code = 0; code <= cudaErrorUnknown; ++code)
    std::printf("%s\t%s\n", cudaGetErrorName(static_cast<cudaError_t>(code)),
                cudaGetErrorString(static_cast<cudaError_t>(code)));
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> cases{
      {"peer-copies", peer_copies}, {"peer-access", peer_access},     {"graphs", graphs_on_two_gpus},
      {"prefetches", prefetches},   {"pinned-memset", pinned_memset}, {"rows", rows},
      {"properties", properties},   {"identity", identity},           {"many-streams", many_streams},
      {"error-texts", error_texts}, {"limited-pool", limited_pool},   {"staged-upload", staged_upload}};
  cases.at(argv[1])();
}

#include "calibrator/backends/cuda.hpp"
#include "calibrator/machine/library.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <array>
#include <map>

namespace nodetwin {

namespace {

/// Sets a flag, if it is given one, then spins for so many nanoseconds. As PTX it needs no nvcc, and suits every GPU.
constexpr const char* spin_kernel = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry nodetwin_spin(.param .u64 flag, .param .u64 duration) {
  .reg .u64 %at, %span, %until, %time;
  .reg .pred %go;
  ld.param.u64 %at, [flag];
  setp.ne.u64 %go, %at, 0;
  @%go st.volatile.global.u32 [%at], 1;
  ld.param.u64 %span, [duration];
  setp.eq.u64 %go, %span, 0;
  @%go ret;
  mov.u64 %until, %globaltimer;
  add.u64 %until, %until, %span;
again:
  mov.u64 %time, %globaltimer;
  setp.lt.u64 %go, %time, %until;
  @%go bra again;
  ret;
}
)";

/// Only the driver takes PTX, so all these calls are its own.
class CudaLauncher final : public Launcher {
public:
  CudaLauncher(Device& device, Library driver)
      : device_(device), driver_(std::move(driver)), in_ram_(device.allocate_host(buffer_bytes, MemoryKind::Pinned)),
        on_device_(device.allocate(buffer_bytes)) {
    CUmodule module = nullptr;
    check(NODETWIN_FIND(driver_, cuModuleLoadData)(&module, spin_kernel));
    module_.reset(module, NODETWIN_FIND(driver_, cuModuleUnload));
    check(NODETWIN_FIND(driver_, cuModuleGetFunction)(&kernel_, module, "nodetwin_spin"));
    CUevent event = nullptr;
    check(NODETWIN_FIND(driver_, cuEventCreate)(&event, CU_EVENT_DEFAULT));
    event_.reset(event, NODETWIN_FIND(driver_, cuEventDestroy_v2));
  }

  void make(Call call) override {
    const auto target = reinterpret_cast<CUdeviceptr>(on_device_.handle.get());
    switch (call) {
    case Call::Launch:
      return launch(0, nullptr, 0);
    case Call::Copy:
      return check(upload_(target, in_ram_.handle.get(), buffer_bytes, stream(0)));
    case Call::Memset:
      return check(memset_(target, 0, buffer_bytes, stream(0)));
    case Call::Record:
      return check(record_(event_.get(), stream(0)));
    case Call::Wait:
      return check(wait_(stream(1), event_.get(), 0));
    case Call::Synchronize:
      return check(synchronize_(stream(0)));
    }
  }

  void spin(std::size_t on, double seconds) override { launch(on, nullptr, static_cast<std::uint64_t>(seconds * 1e9)); }

  void launch_and_see_it_run() override {
    constexpr std::uint64_t polls_between_checks = 1U << 20U;
    auto* const flag = static_cast<volatile std::uint32_t*>(in_ram_.handle.get());
    *flag = 0;
    launch(0, in_ram_.handle.get(), 0);
    for (std::uint64_t polls = 1; *flag == 0; ++polls)
      if (polls % polls_between_checks == 0)
        return make(Call::Synchronize);
  }

  void launch_graph(std::size_t nodes) override {
    if (!graphs_.contains(nodes))
      graphs_[nodes] = capture(nodes);
    check(launch_graph_(graphs_[nodes].get(), stream(0)));
  }

  void finish() override { check(NODETWIN_FIND(driver_, cuCtxSynchronize)()); }

private:
  static constexpr std::uint64_t buffer_bytes = 256;

  CUstream stream(std::size_t number) {
    while (streams_.size() <= number)
      handles_.push_back(cuda_handle(*streams_.emplace_back(device_.open_stream())));
    return handles_[number];
  }

  void launch(std::size_t on, void* flag, std::uint64_t nanoseconds) {
    std::array<void*, 2> arguments{static_cast<void*>(&flag), &nanoseconds};
    check(launch_(kernel_, 1, 1, 1, 1, 1, 1, 0, stream(on), arguments.data(), nullptr));
  }

  std::shared_ptr<CUgraphExec_st> capture(std::size_t nodes) {
    check(NODETWIN_FIND(driver_, cuStreamBeginCapture_v2)(stream(0), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    for (std::size_t node = 0; node < nodes; ++node)
      make(Call::Launch);
    CUgraph captured = nullptr;
    check(NODETWIN_FIND(driver_, cuStreamEndCapture)(stream(0), &captured));
    const std::shared_ptr<CUgraph_st> graph(captured, NODETWIN_FIND(driver_, cuGraphDestroy));
    CUgraphExec ready = nullptr;
    check(driver_.find<CUresult(CUgraphExec*, CUgraph, unsigned long long)>("cuGraphInstantiateWithFlags")(
        &ready, captured, 0));
    return {ready, NODETWIN_FIND(driver_, cuGraphExecDestroy)};
  }

  void check(CUresult status) const {
    if (status != CUDA_SUCCESS)
      throw MachineError(fmt::format("{}: timing the calls failed with the driver's status {}; --quick leaves them out",
                                     device_.node.name, static_cast<int>(status)));
  }

  Device& device_;
  Library driver_;
  decltype(&cuLaunchKernel) launch_ = NODETWIN_FIND(driver_, cuLaunchKernel);
  decltype(&cuMemcpyHtoDAsync_v2) upload_ = NODETWIN_FIND(driver_, cuMemcpyHtoDAsync_v2);
  decltype(&cuMemsetD8Async) memset_ = NODETWIN_FIND(driver_, cuMemsetD8Async);
  decltype(&cuEventRecord) record_ = NODETWIN_FIND(driver_, cuEventRecord);
  decltype(&cuStreamWaitEvent) wait_ = NODETWIN_FIND(driver_, cuStreamWaitEvent);
  decltype(&cuStreamSynchronize) synchronize_ = NODETWIN_FIND(driver_, cuStreamSynchronize);
  decltype(&cuGraphLaunch) launch_graph_ = NODETWIN_FIND(driver_, cuGraphLaunch);
  Buffer in_ram_;
  Buffer on_device_;
  std::shared_ptr<CUmod_st> module_;
  CUfunction kernel_ = nullptr;
  std::shared_ptr<CUevent_st> event_;
  std::map<std::size_t, std::shared_ptr<CUgraphExec_st>> graphs_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::vector<CUstream> handles_;
};

} // namespace

std::unique_ptr<Launcher> open_cuda_launcher(Device& device) {
  // CUDA's runtime has loaded the driver by now, unless it is a stand-in.
  constexpr const char* driver = "libcuda.so.1";
  if (dlopen(driver, RTLD_NOW | RTLD_NOLOAD) == nullptr)
    return nullptr;
  return std::make_unique<CudaLauncher>(device, Library(driver));
}

} // namespace nodetwin

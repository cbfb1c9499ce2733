/// Small CUDA programs, chosen by name. Each prints "KEY FIGURE" lines. They need no nvcc: the kernel is registered
/// as its code would.
#include <cuda_runtime.h>
#include <sys/time.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*, dim3*, dim3*,
                                       int*);

namespace {

constexpr std::size_t megabyte = 1'000'000;
const char kernel = 0;

void launch(cudaStream_t stream = nullptr, unsigned blocks = 1000) {
  cudaLaunchKernel(&kernel, blocks, 256, nullptr, 0, stream);
}

void tell(const char* key, double figure) {
  std::printf("%s %.9g\n", key, figure);
}

template <class Work>
void tell_ms(const char* key, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  cudaDeviceSynchronize();
  tell(key, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

char* on_device(std::size_t bytes) {
  char* address = nullptr;
  cudaMalloc(&address, bytes);
  return address;
}

char* pinned(std::size_t bytes) {
  char* address = nullptr;
  cudaMallocHost(&address, bytes);
  return address;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

cudaEvent_t recorded(cudaStream_t stream = nullptr) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, stream);
  return event;
}

void clocks() {
  cudaEvent_t start = recorded();
  launch();
  cudaEvent_t end = recorded();
  float elapsed_ms = 0;
  tell("too_early", cudaEventElapsedTime(&elapsed_ms, start, end));
  tell_ms("polled", [&] {
    while (cudaEventQuery(end) == cudaErrorNotReady) {
    }
  });
  cudaEventElapsedTime(&elapsed_ms, start, end);
  tell("events", elapsed_ms);
  timeval before{};
  timeval after{};
  gettimeofday(&before, nullptr);
  std::this_thread::sleep_for(std::chrono::hours(1));
  gettimeofday(&after, nullptr);
  tell("slept", static_cast<double>(after.tv_sec - before.tv_sec));
}

void copies() {
  char* host = pinned(10 * megabyte);
  char* first = on_device(10 * megabyte);
  std::vector<char> pageable(10 * megabyte);
  std::strcpy(host, "abcdefgh");
  tell_ms("pinned", [&] { cudaMemcpy(first, host, 10 * megabyte, cudaMemcpyHostToDevice); });
  cudaSetDevice(1);
  char* second = on_device(10 * megabyte);
  cudaMemset(second, 'x', 8);
  cudaMemcpy2D(second, 4, first, 4, 2, 2, cudaMemcpyDefault);
  tell_ms("pageable", [&] { cudaMemcpy(pageable.data(), second, 10 * megabyte, cudaMemcpyDeviceToHost); });
  tell("arrived", std::string(pageable.data(), 8) == "abxxefxx" ? 1 : 0);
  tell("past_the_end", cudaMemcpy(second, host, 11 * megabyte, cudaMemcpyHostToDevice));
  tell("last_error", cudaGetLastError());
  tell("cleared", cudaGetLastError());
}

void graphs() {
  cudaStream_t main = new_stream();
  cudaStream_t side = new_stream();
  char* host = pinned(megabyte);
  char* device = on_device(megabyte);
  static int calls = 0;
  cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
  cudaStreamWaitEvent(side, recorded(main));
  launch(main);
  cudaMemcpyAsync(device, host, megabyte, cudaMemcpyDefault, side);
  cudaStreamWaitEvent(main, recorded(side));
  cudaLaunchHostFunc(
      main, [](void* /*unused*/) { ++calls; }, nullptr);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamEndCapture(main, &graph);
  cudaGraphInstantiate(&runnable, graph);
  tell_ms("twice", [&] {
    cudaGraphLaunch(runnable, main);
    cudaGraphLaunch(runnable, main);
  });
  tell("host_calls", calls);
}

void threads() {
  tell_ms("both", [] {
    const auto drive = [](int gpu) {
      cudaSetDevice(gpu);
      for (int step = 0; step < 5; ++step) {
        launch();
        cudaDeviceSynchronize();
      }
    };
    const std::jthread first(drive, 0);
    const std::jthread second(drive, 1);
  });
}

void memory() {
  int gpus = 0;
  int full = 0;
  cudaGetDeviceCount(&gpus);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    cudaSetDevice(gpu);
    cudaMemset(on_device(60'000 * megabyte), 0, 60'000 * megabyte);
    full += cudaGetLastError() == cudaSuccess && on_device(60'000 * megabyte) == nullptr &&
                    cudaGetLastError() == cudaErrorMemoryAllocation
                ? 1
                : 0;
  }
  tell("full", full);
}

void two_grids() {
  launch(nullptr, 1000);
  launch(nullptr, 3000);
  cudaDeviceSynchronize();
}

void short_blocks() {
  launch();
  cudaDeviceSynchronize();
  tell_ms("few", [] { launch(nullptr, 80'000); });
  tell_ms("many", [] { launch(nullptr, 800'000); });
}

void many_launches() {
  for (int made = 0; made < 2'000'000; ++made)
    launch();
  cudaDeviceSynchronize();
}

void many_copies() {
  char* host = pinned(64);
  char* device = on_device(64);
  for (int made = 0; made < 2'000'000; ++made)
    cudaMemcpyAsync(device, host, 64, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
}

} // namespace

int main(int /*argc*/, char** argv) {
  __cudaRegisterFunction(nullptr, &kernel, nullptr, "_ZN4demo4workEPf", -1, nullptr, nullptr, nullptr, nullptr,
                         nullptr);
  const std::map<std::string, void (*)()> cases{
      {"clocks", clocks},
      {"copies", copies},
      {"graphs", graphs},
      {"threads", threads},
      {"memory", memory},
      {"two-grids", two_grids},
      {"many-launches", many_launches},
      {"many-copies", many_copies},
      {"between-grids", [] { tell_ms("kernel", [] { launch(nullptr, 2000); }); }},
      {"short-blocks", short_blocks},
      {"unsupported", [] { cudaIpcCloseMemHandle(nullptr); }},
      {"crash", [] { std::raise(SIGSEGV); }},
      {"exit", [] { std::exit(7); }}};
  cases.at(argv[1])();
}

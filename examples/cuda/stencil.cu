// A heat equation on every GPU of the machine, with halos exchanged between neighbours.
// Build: nvcc -cudart shared stencil.cu -o stencil
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int width = 8192;
constexpr int height = 8192;
constexpr int steps = 50;
constexpr std::size_t row_bytes = width * sizeof(float);

__global__ void stencil(const float* from, float* to) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t cell = std::size_t{blockIdx.y + 1} * width + column;
  if (column > 0 && column < width - 1)
    to[cell] = (from[cell - 1] + from[cell + 1] + from[cell - width] + from[cell + width]) / 4;
}

void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

/// A GPU's rows, with a halo row above and below.
struct Slab {
  float* grids[2];
  cudaStream_t stream;
  cudaEvent_t sent;
};

int main() {
  int gpus = 0;
  check(cudaGetDeviceCount(&gpus));
  const int rows = height / gpus;
  float* field = nullptr;
  check(cudaMallocHost(&field, height * row_bytes));
  std::vector<Slab> slabs(gpus);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    check(cudaSetDevice(gpu));
    for (float*& grid : slabs[gpu].grids)
      check(cudaMalloc(&grid, (rows + 2) * row_bytes));
    check(cudaStreamCreate(&slabs[gpu].stream));
    check(cudaEventCreate(&slabs[gpu].sent));
    for (const int peer : {gpu - 1, gpu + 1})
      if (int possible = 0; peer >= 0 && peer < gpus && !cudaDeviceCanAccessPeer(&possible, gpu, peer) && possible)
        check(cudaDeviceEnablePeerAccess(peer, 0));
  }

  const auto start = std::chrono::steady_clock::now();
  const auto copy_rows = [&](int gpu, float* to, const float* from, int count) {
    check(cudaMemcpyAsync(to, from, count * row_bytes, cudaMemcpyDefault, slabs[gpu].stream));
  };
  for (int gpu = 0; gpu < gpus; ++gpu)
    copy_rows(gpu, slabs[gpu].grids[0] + width, field + gpu * rows * width, rows);
  for (int step = 0; step < steps; ++step) {
    const int next = (step + 1) % 2;
    for (int gpu = 0; gpu < gpus; ++gpu) {
      Slab& slab = slabs[gpu];
      check(cudaSetDevice(gpu));
      stencil<<<dim3(width / 256, rows), 256, 0, slab.stream>>>(slab.grids[1 - next], slab.grids[next]);
      if (gpu > 0)
        copy_rows(gpu, slabs[gpu - 1].grids[next] + (rows + 1) * width, slab.grids[next] + width, 1);
      if (gpu + 1 < gpus)
        copy_rows(gpu, slabs[gpu + 1].grids[next], slab.grids[next] + rows * width, 1);
      check(cudaEventRecord(slab.sent, slab.stream));
    }
    for (int gpu = 0; gpu + 1 < gpus; ++gpu) {
      check(cudaStreamWaitEvent(slabs[gpu].stream, slabs[gpu + 1].sent));
      check(cudaStreamWaitEvent(slabs[gpu + 1].stream, slabs[gpu].sent));
    }
  }
  for (int gpu = 0; gpu < gpus; ++gpu)
    copy_rows(gpu, field + gpu * rows * width, slabs[gpu].grids[steps % 2] + width, rows);
  for (const Slab& slab : slabs)
    check(cudaStreamSynchronize(slab.stream));
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("%d steps on %d GPU(s): %.3f ms\n", steps, gpus, taken.count());
}

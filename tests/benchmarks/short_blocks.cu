/// Times kernels with many short blocks. Run it on a real GPU with and without `nodetwin-calibrate record`, to see what
/// tracing adds to a kernel. It prints each kernel's name, blocks, threads and microseconds.
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int row = 8192;

__device__ size_t place() {
  return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

extern "C" __global__ void nothing(float*, const float*) {}
extern "C" __global__ void fill(float* out, const float*) {
  out[place()] = 1;
}
extern "C" __global__ void copy(float* out, const float* in) {
  out[place()] = in[place()];
}
extern "C" __global__ void wide_copy(float* out, const float* in) {
  reinterpret_cast<float4*>(out)[place()] = reinterpret_cast<const float4*>(in)[place()];
}
extern "C" __global__ void stencil(float* out, const float* in) {
  const size_t at = place() + row;
  out[at] = 0.25F * (in[at - 1] + in[at + 1] + in[at - row] + in[at + row]);
}
extern "C" __global__ void gather(float* out, const float* in) {
  out[place()] = in[place() * 9973 % (size_t{gridDim.x} * blockDim.x)];
}
extern "C" __global__ void arithmetic(float* out, const float* in) {
  float value = in[place()];
  for (int step = 0; step < 200; ++step)
    value = value * value + 0.1F;
  out[place()] = value;
}
extern "C" __global__ void sum(float* out, const float* in) {
  __shared__ float part[1024];
  part[threadIdx.x] = in[place()];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    out[blockIdx.x] = part[0];
}

#define KERNEL(name) std::pair<const char*, void (*)(float*, const float*)>(#name, name)

int main() {
  constexpr size_t buffer_bytes = size_t{2} << 30;
  constexpr int launches = 10;
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, buffer_bytes);
  cudaMalloc(&out, buffer_bytes);
  cudaMemset(in, 0, buffer_bytes);
  cudaEvent_t start;
  cudaEvent_t end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  for (const auto& [name, kernel] : {KERNEL(nothing), KERNEL(fill), KERNEL(copy), KERNEL(wide_copy), KERNEL(stencil),
                                     KERNEL(gather), KERNEL(arithmetic), KERNEL(sum)})
    for (const int threads : {64, 128, 256, 512, 1024})
      for (const int numbers : {1 << 20, 1 << 23, 1 << 26}) {
        const int blocks = numbers / threads;
        std::vector<float> rounds_ms(3);
        for (float& round_ms : rounds_ms) {
          // The memset keeps the GPU busy while the host queues the launches.
          cudaMemsetAsync(out, 0, buffer_bytes);
          kernel<<<blocks, threads>>>(out, in);
          cudaEventRecord(start);
          for (int launch = 0; launch < launches; ++launch)
            kernel<<<blocks, threads>>>(out, in);
          cudaEventRecord(end);
          cudaEventSynchronize(end);
          cudaEventElapsedTime(&round_ms, start, end);
        }
        std::sort(rounds_ms.begin(), rounds_ms.end());
        std::printf("%s %d %d %.3f\n", name, blocks, threads, 1e3 * rounds_ms[1] / launches);
      }
  return cudaGetLastError();
}

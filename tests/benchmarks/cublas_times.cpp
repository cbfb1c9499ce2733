/// Times calls of cuBLAS with CUDA's events, on a real GPU or under `nodetwin run`. It prints each case, its time
/// in microseconds, and for a graph the launches of one call. blas.py compares two such outputs.
///
///     nvcc -O2 -cudart shared cublas_times.cpp -lcublas -lcublasLt -o cublas-times
///     python3 blas_cases.py judge | ./cublas-times
///
/// A case is a line: SET ROUTINE TYPE LAYOUT M N K BATCH WAY COPIES.
/// - ROUTINE has no letter for its type. `lt` is cuBLASLt's product, and `-add` after gemm or geam makes beta 1.
/// - LAYOUT is two letters: N or T for each input, or the side (L or R) and N or T where the routine has a side.
/// - The result is M by N, and K is the length of a sum or the order of a triangle.
/// - WAY is `queued` for calls back to back, `graph` for the same in a CUDA graph, or `alone` for one at a time.
/// - The calls take COPIES first operands in turn.

#include "cublas_calls.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace timed_blas;

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  return stream;
}

/// Its other nodes allocate and free the calls' workspaces.
std::size_t launches_in(cudaGraph_t graph) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(graph, nodes.data(), &count));
  return std::count_if(nodes.begin(), nodes.end(), [](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemset || type == cudaGraphNodeTypeMemcpy;
  });
}

class Timer {
public:
  Timer() {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }

  /// The median of up to three rounds of about 4 ms. After a product, the GPU rests for as long as it has worked, so
  /// that no case starts at the power limit.
  double microseconds(const Case& timed) {
    constexpr double round_us = 4e3;
    prepare(timed);
    queued_us(timed, timed.copies);
    const double guess_us = queued_us(timed, timed.copies);
    const auto fitting = static_cast<int>(round_us / guess_us);
    const bool is_graph = timed.way == "graph";
    const int calls = timed.way == "alone"
                          ? 1
                          : timed.copies * (is_graph ? std::clamp(fitting / 4, 1, 10) : std::clamp(fitting, 2, 100));
    const int quick_rounds = timed.way == "alone" ? 11 : 3;
    std::vector<double> rounds(fitting >= 4 ? quick_rounds : 1);
    const auto start = std::chrono::steady_clock::now();
    for (double& round : rounds)
      round = is_graph ? graph_us(timed, calls) : queued_us(timed, calls);
    constexpr double long_call_us = 50;
    if (timed.multiplies_matrices() && guess_us > long_call_us)
      std::this_thread::sleep_for(std::chrono::steady_clock::now() - start);
    std::sort(rounds.begin(), rounds.end());
    return rounds[rounds.size() / 2];
  }

  /// Of one call in the last case, or 0 if that made no graph.
  std::size_t launches() const { return launches_; }

private:
  static constexpr std::size_t buffer_bytes = Calls::buffer_bytes;

  /// Random numbers make a GPU draw more power than zeros do, and so run slower.
  void fill(const Type& type) {
    std::vector<std::uint32_t> words(1U << 18U);
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (std::uint32_t& word : words)
      word = (static_cast<std::uint32_t>(random()) & type.kept_bits) | type.set_bits;
    for (void* buffer : calls_.buffers()) {
      std::size_t bytes = words.size() * sizeof(std::uint32_t);
      check(cudaMemcpy(buffer, words.data(), bytes, cudaMemcpyHostToDevice));
      for (; bytes < buffer_bytes; bytes *= 2)
        check(cudaMemcpy(static_cast<char*>(buffer) + bytes, buffer, bytes, cudaMemcpyDeviceToDevice));
    }
  }

  void prepare(const Case& timed) {
    const Type& type = types.at(timed.type);
    if (timed.type != filled_type_ || (has_written_inputs_ && (timed.multiplies_matrices() || timed.is_solve()))) {
      fill(type);
      has_written_inputs_ = false;
    }
    filled_type_ = timed.type;
    has_written_inputs_ =
        has_written_inputs_ || timed.routine == "trsm" || !(timed.is_product() || timed.multiplies_matrices());
    launches_ = 0;
    const double m = timed.m;
    const double n = timed.n;
    const double k = timed.k;
    const double input_bytes = static_cast<double>(type.input_bytes) * timed.batch;
    const bool has_wider_results = timed.type == "int8" || timed.type == "fp16-to-fp32";
    const double result_bytes = m * n * std::max(input_bytes, has_wider_results ? 4.0 * timed.batch : 2.0);
    if (std::max({m * k * input_bytes * timed.copies, k * n * input_bytes, result_bytes}) > buffer_bytes)
      throw static_cast<int>(cudaErrorMemoryAllocation);
    calls_.prepare(timed);
  }

  double elapsed_us(int calls) {
    float milliseconds = 0;
    check(cudaEventRecord(stop_, stream_));
    check(cudaEventSynchronize(stop_));
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return 1e3 * milliseconds / calls;
  }

  double queued_us(const Case& timed, int calls) {
    check(cudaEventRecord(start_, stream_));
    for (int made = 0; made < calls; ++made)
      calls_.make(timed, made % timed.copies);
    return elapsed_us(calls);
  }

  double graph_us(const Case& timed, int calls) {
    constexpr int launches = 3;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    for (int made = 0; made < calls; ++made)
      calls_.make(timed, made % timed.copies);
    check(cudaStreamEndCapture(stream_, &graph));
    launches_ = launches_in(graph) / static_cast<std::size_t>(calls);
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    check(cudaGraphLaunch(executable, stream_));
    check(cudaEventRecord(start_, stream_));
    for (int launch = 0; launch < launches; ++launch)
      check(cudaGraphLaunch(executable, stream_));
    const double each_us = elapsed_us(launches * calls);
    check(cudaGraphExecDestroy(executable));
    check(cudaGraphDestroy(graph));
    return each_us;
  }

  cudaStream_t stream_ = new_stream();
  Calls calls_{stream_};
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  std::string filled_type_;
  bool has_written_inputs_ = false;
  std::size_t launches_ = 0;
};

void time_line(Timer& timer, const std::string& line) {
  Case timed;
  std::istringstream words(line);
  words >> timed.set >> timed.routine >> timed.type >> timed.layout >> timed.m >> timed.n >> timed.k >> timed.batch >>
      timed.way >> timed.copies;
  if (!words || types.count(timed.type) == 0 || timed.layout.size() != 2 || timed.copies < 1) {
    std::fprintf(stderr, "this is not a case: %s\n", line.c_str());
    std::exit(2);
  }
  try {
    const double microseconds = timer.microseconds(timed);
    std::printf("%s %.2f %zu\n", line.c_str(), microseconds, timer.launches());
  } catch (const int status) {
    std::printf("# failed with status %d: %s\n", status, line.c_str());
  }
}

} // namespace

int main() {
  try {
    Timer timer;
    for (std::string line; std::getline(std::cin, line);)
      if (line.find_first_not_of(" \t\r") != std::string::npos && line.front() != '#')
        time_line(timer, line.substr(0, line.find('\r')));
  } catch (const int status) {
    std::fprintf(stderr, "CUDA or cuBLAS did not start: status %d\n", status);
    return 1;
  }
}

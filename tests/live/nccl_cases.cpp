/// Small NCCL programs, chosen by name and given further words. Each prints "KEY FIGURE" lines.
#include <cuda_runtime.h>
#include <nccl.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*, dim3*, dim3*,
                                       int*);

namespace {

constexpr std::size_t mebibyte = 1U << 20U;
constexpr int rounds = 50;
const char kernel = 0;
std::vector<std::string> words;

void tell(const std::string& key, double figure) {
  std::printf("%s %.9g\n", key.c_str(), figure);
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Rank {
  int number = 0;
  int count = 0;
  ncclComm_t comm = nullptr;
  cudaStream_t stream = nullptr;
  void* data = nullptr;

  void prepare(int device) {
    cudaSetDevice(device);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    ncclMemAlloc(&data, 1024 * mebibyte);
    ncclCommUserRank(comm, &number);
    ncclCommCount(comm, &count);
  }
  void compute() const {
    cudaSetDevice(number);
    cudaLaunchKernel(&kernel, 1000, 256, nullptr, 0, stream);
  }
  ncclResult_t all_reduce(std::size_t bytes) const {
    return ncclAllReduce(data, data, bytes / 4, ncclFloat, ncclSum, comm, stream);
  }
  ncclResult_t send(std::size_t bytes, int peer) const { return ncclSend(data, bytes, ncclChar, peer, comm, stream); }
  ncclResult_t receive(std::size_t bytes, int peer) const {
    return ncclRecv(data, bytes, ncclChar, peer, comm, stream);
  }
};
using Ranks = std::vector<Rank>;

Ranks make_ranks(int count) {
  std::vector<ncclComm_t> comms(count);
  ncclCommInitAll(comms.data(), count, nullptr);
  Ranks ranks;
  for (int device = 0; device < count; ++device)
    ranks.emplace_back(Rank{.comm = comms[device]}).prepare(device);
  return ranks;
}

void in_a_group(const Ranks& ranks, const std::function<void(const Rank&)>& call) {
  ncclGroupStart();
  for (const Rank& rank : ranks)
    call(rank);
  ncclGroupEnd();
}

void wait_for(const Ranks& ranks) {
  for (const Rank& rank : ranks)
    cudaStreamSynchronize(rank.stream);
}

void exchange_with_all(const Rank& rank, std::size_t bytes) {
  ncclGroupStart();
  for (int peer = 0; peer < rank.count; ++peer) {
    rank.send(bytes / rank.count, peer);
    rank.receive(bytes / rank.count, peer);
  }
  ncclGroupEnd();
}

/// Sizes are as nccl-tests counts them.
void make_call(const std::string& kind, const Rank& rank, std::size_t bytes) {
  const std::size_t share = bytes / rank.count;
  if (kind == "all-reduce")
    rank.all_reduce(bytes);
  if (kind == "all-gather")
    ncclAllGather(rank.data, rank.data, share / 8, ncclDouble, rank.comm, rank.stream);
  if (kind == "reduce-scatter")
    ncclReduceScatter(rank.data, rank.data, share / 2, ncclHalf, ncclAvg, rank.comm, rank.stream);
  if (kind == "broadcast")
    ncclBcast(rank.data, bytes / 8, ncclUint64, 1, rank.comm, rank.stream);
  if (kind == "reduce")
    ncclReduce(rank.data, rank.data, bytes / 4, ncclInt, ncclMax, 1, rank.comm, rank.stream);
  if (kind == "uneven-all-to-all") {
    ncclGroupStart();
    for (int peer = 0; peer < rank.count; ++peer) {
      rank.send(share - (peer == (rank.number + 1) % rank.count ? 1 : 0), peer);
      rank.receive(share - (rank.number == (peer + 1) % rank.count ? 1 : 0), peer);
    }
    ncclGroupEnd();
  }
  if (kind == "all-to-all-by-messages")
    exchange_with_all(rank, bytes);
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
  if (kind == "all-to-all")
    ncclAlltoAll(rank.data, rank.data, share, ncclUint8, rank.comm, rank.stream);
  if (kind == "gather")
    ncclGather(rank.data, rank.data, share, ncclChar, 1, rank.comm, rank.stream);
  if (kind == "scatter")
    ncclScatter(rank.data, rank.data, share, ncclChar, 1, rank.comm, rank.stream);
#endif
  if (kind == "send-receive") {
    ncclGroupStart();
    rank.send(bytes, (rank.number + 1) % rank.count);
    rank.receive(bytes, (rank.number + rank.count - 1) % rank.count);
    ncclGroupEnd();
  }
}

void queue_rounds(const Ranks& ranks) {
  for (int round = 0; round < rounds; ++round)
    in_a_group(ranks, [](const Rank& rank) { make_call(words.at(0), rank, std::stoul(words.at(1))); });
}

double seconds_each(const Ranks& ranks) {
  return seconds_of([&] {
           queue_rounds(ranks);
           wait_for(ranks);
         }) /
         rounds;
}

void in_threads() {
  constexpr int count = 8;
  ncclUniqueId id;
  ncclGetUniqueId(&id);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number)
    threads.emplace_back([=] {
      Rank rank;
      cudaSetDevice(number);
      ncclCommInitRank(&rank.comm, count, id, number);
      rank.prepare(number);
      const double seconds = seconds_each({rank});
      if (number == 0)
        tell("each", seconds);
      ncclCommDestroy(rank.comm);
    });
}

/// One process of mpirun's. With NCCL_COMM_ID set, it needs no MPI to share the id.
void in_processes() {
  const auto number_in = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoi(text) : 0;
  };
  int devices = 0;
  cudaGetDeviceCount(&devices);
  const int number = number_in("OMPI_COMM_WORLD_RANK");
  ncclUniqueId id;
  ncclGetUniqueId(&id);
  Rank rank;
  cudaSetDevice(number % devices);
  ncclCommInitRank(&rank.comm, number_in("OMPI_COMM_WORLD_SIZE"), id, number);
  rank.prepare(number % devices);
  const double seconds = seconds_each({rank});
  if (number == 0)
    tell("each", seconds);
}

void in_graphs() {
  const Ranks ranks = make_ranks(8);
  for (const Rank& rank : ranks)
    cudaStreamBeginCapture(rank.stream, cudaStreamCaptureModeRelaxed);
  queue_rounds(ranks);
  std::vector<cudaGraphExec_t> graphs(ranks.size());
  for (const Rank& rank : ranks) {
    cudaGraph_t graph = nullptr;
    cudaStreamEndCapture(rank.stream, &graph);
    cudaGraphInstantiateWithFlags(&graphs[rank.number], graph, 0);
  }
  const double seconds = seconds_of([&] {
    for (int launch = 0; launch < 2; ++launch)
      for (const Rank& rank : ranks)
        cudaGraphLaunch(graphs[rank.number], rank.stream);
    wait_for(ranks);
  });
  tell("each", seconds / (2 * rounds));
}

Ranks with_new_streams(Ranks ranks) {
  for (Rank& rank : ranks)
    rank.prepare(rank.number);
  return ranks;
}

void tell_wait(const std::string& key, const Ranks& ranks) {
  tell(key, seconds_of([&] { wait_for(ranks); }));
}

void order() {
  const Ranks ranks = make_ranks(2);
  const Ranks others = with_new_streams(ranks);
  const auto large = [](const Rank& rank) { rank.all_reduce(256 * mebibyte); };
  const auto small = [](const Rank& rank) { rank.all_reduce(4); };
  ranks[1].compute();
  in_a_group(ranks, small);
  tell_wait("late_rank", {ranks[0]});

  in_a_group(ranks, large);
  in_a_group(others, small);
  tell_wait("other_stream", others);

  others[0].compute();
  ncclGroupStart();
  in_a_group(ranks, small);
  in_a_group(others, small);
  ncclGroupEnd();
  tell_wait("first_waits_for_second", ranks);
  ncclGroupStart();
  in_a_group(ranks, large);
  in_a_group(others, small);
  ncclGroupEnd();
  tell_wait("second_waits_for_first", others);

  for (const std::size_t bytes : {std::size_t{4}, 2 * mebibyte}) {
    ranks[1].compute();
    in_a_group(ranks, [&](const Rank& rank) { rank.number == 0 ? rank.send(bytes, 1) : rank.receive(bytes, 0); });
    tell_wait(bytes == 4 ? "small_send" : "large_send", {ranks[0]});
    wait_for(ranks);
  }

  in_a_group(ranks, large);
  tell("destroy", seconds_of([&] { ncclCommDestroy(ranks[0].comm); }));
}

/// Each rank's graph has two branches. The first computes, and each has a collective.
void captured_order() {
  const Ranks ranks = make_ranks(2);
  const Ranks others = with_new_streams(ranks);
  for (const Rank& rank : ranks) {
    const Rank& branch = others[rank.number];
    cudaEvent_t event = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaSetDevice(rank.number);
    cudaEventCreate(&event);
    cudaStreamBeginCapture(rank.stream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, rank.stream);
    cudaStreamWaitEvent(branch.stream, event);
    if (rank.number == 0)
      rank.compute();
    rank.all_reduce(4);
    branch.all_reduce(8);
    branch.compute();
    cudaEventRecord(event, branch.stream);
    cudaStreamWaitEvent(rank.stream, event);
    cudaStreamEndCapture(rank.stream, &graph);
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    cudaGraphLaunch(ready, rank.stream);
  }
  tell_wait("graph", ranks);
}

void overlap() {
  const Ranks ranks = make_ranks(2);
  for (const Rank& rank : words.at(0) == "beside" ? with_new_streams(ranks) : ranks)
    rank.compute();
  in_a_group(ranks, [](const Rank& rank) { rank.all_reduce(64 * mebibyte); });
  while (cudaStreamQuery(ranks[0].stream) == cudaErrorNotReady)
    std::this_thread::yield();
}

void read_result() {
  const Ranks ranks = make_ranks(2);
  in_a_group(ranks, [](const Rank& rank) { rank.all_reduce(4); });
  wait_for(ranks);
  float result = 0;
  cudaMemcpy(&result, ranks[0].data, sizeof result, cudaMemcpyDeviceToHost);
  tell("result", result);
}

/// The even ranks but the last form one communicator in reverse, and the odd ones another.
void split() {
  Ranks ranks = make_ranks(7);
  std::vector<ncclComm_t> parts(ranks.size());
  in_a_group(ranks, [&](const Rank& rank) {
    const int color = rank.number == 6 ? NCCL_SPLIT_NOCOLOR : rank.number % 2;
    ncclCommSplit(rank.comm, color, color == 0 ? -rank.number : 0, &parts[rank.number], nullptr);
  });
  tell("left_out", parts[6] == nullptr ? 1 : 0);
  Ranks odd;
  for (int old = 0; old < 6; ++old) {
    int device = 0;
    ncclCommCuDevice(parts[old], &device);
    Rank rank{.comm = parts[old]};
    rank.prepare(device);
    tell("rank_of_" + std::to_string(device), rank.number);
    if (old % 2 == 1)
      odd.push_back(rank);
  }
  tell("each", seconds_each(odd));
}

void alone() {
  const Rank rank = make_ranks(1).front();
  char* const data = static_cast<char*>(rank.data);
  const int sent = 42;
  cudaMemcpy(data, &sent, sizeof sent, cudaMemcpyHostToDevice);
  ncclAllReduce(data, data + 4, 1, ncclInt, ncclSum, rank.comm, rank.stream);
  ncclGroupStart();
  ncclRecv(data + 8, 1, ncclInt, 0, rank.comm, rank.stream);
  ncclSend(data + 4, 1, ncclInt, 0, rank.comm, rank.stream);
  ncclGroupEnd();
  wait_for({rank});
  int received = 0;
  cudaMemcpy(&received, data + 8, sizeof received, cudaMemcpyDeviceToHost);
  tell("received", received);
}

void tell_group(const std::string& key, const Ranks& ranks, const std::function<void(const Rank&)>& call) {
  tell(key, seconds_of([&] {
         in_a_group(ranks, call);
         wait_for(ranks);
       }));
}

/// From rank 0 to rank 1.
void pass(const Rank& rank, int count, std::size_t bytes) {
  for (int message = 0; message < count && rank.number < 2; ++message)
    rank.number == 0 ? rank.send(bytes, 1) : rank.receive(bytes, 0);
}

/// The receiver computes first. Either rank may be the first to queue its calls, and the sends may be one group.
void late_receiver() {
  const Ranks ranks = make_ranks(2);
  const int count = std::stoi(words.at(0));
  const std::size_t bytes = std::stoul(words.at(1));
  const bool receiver_is_first = words.at(2) == "receiver";
  const auto queue = [&](const Rank& rank) { pass(rank, count, bytes); };
  ranks[1].compute();
  if (receiver_is_first)
    queue(ranks[1]);
  words.at(3) == "grouped" ? in_a_group({ranks[0]}, queue) : queue(ranks[0]);
  if (!receiver_is_first)
    queue(ranks[1]);
  tell_wait("sender", {ranks[0]});
  tell_wait("rest", ranks);
}

void groups() {
  const Ranks ranks = make_ranks(8);
  const auto copy = [](const Rank& rank, std::size_t offset) {
    if (rank.number > 0)
      return;
    rank.send(512 * mebibyte, 0);
    ncclRecv(static_cast<char*>(rank.data) + offset, 512 * mebibyte, ncclChar, 0, rank.comm, rank.stream);
  };
  tell_group("copy", ranks, [&](const Rank& rank) { copy(rank, 512 * mebibyte); });
  for (const std::size_t offset : {std::size_t{0}, 512 * mebibyte})
    tell_group(offset == 0 ? "in_place_beside" : "copy_beside", ranks, [&](const Rank& rank) {
      copy(rank, offset);
      pass(rank, 1, 4);
    });
  for (const int count : {1, 2, 101})
    tell_group("messages_" + std::to_string(count), ranks, [&](const Rank& rank) { pass(rank, count, 4); });
  tell_group("whole", ranks, [](const Rank& rank) { rank.all_reduce(200 * mebibyte); });
  tell_group("pieces", ranks, [](const Rank& rank) {
    for (int piece = 0; piece < 100; ++piece)
      rank.all_reduce((piece % 2 == 0 ? 3 : 5) * mebibyte / 2);
  });
}

/// Both ranks send before they receive, many more times than the buffer has slots, and all is queued behind a kernel.
void send_first() {
  const Ranks ranks = make_ranks(2);
  for (const Rank& rank : ranks) {
    rank.compute();
    for (int round = 0; round < rounds; ++round) {
      rank.send(4, 1 - rank.number);
      rank.receive(4, 1 - rank.number);
    }
  }
  wait_for(ranks);
}

void unlike_groups() {
  const Ranks ranks = make_ranks(2);
  const auto twice = [](const Rank& rank) {
    rank.all_reduce(4);
    rank.all_reduce(4);
  };
  in_a_group({ranks[0]}, twice);
  twice(ranks[1]);
  wait_for(ranks);
}

void errors_of_setup() {
  ncclUniqueId id;
  std::vector<ncclComm_t> comms(2);
  ncclGetUniqueId(&id);
  tell("end_without_start", ncclGroupEnd());
  tell("rank_past_the_count", ncclCommInitRank(comms.data(), 2, id, 2));
  tell("device_twice", ncclCommInitAll(comms.data(), 2, std::vector{1, 1}.data()));
  tell("no_such_device", ncclCommInitAll(comms.data(), 2, std::vector{0, 99}.data()));
  ncclConfig_t config{};
  tell("blank_config", ncclCommInitRankConfig(comms.data(), 1, id, 0, &config));
  ncclGroupStart();
  ncclCommInitRank(comms.data(), 2, id, 0);
  ncclCommInitRank(&comms[1], 2, id, 1);
  tell("two_ranks_on_a_gpu", ncclGroupEnd());

  config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  ncclGetUniqueId(&id);
  for (int rank = 0; rank < 2; ++rank) {
    cudaSetDevice(rank);
    tell("without_blocking", ncclCommInitRankConfig(&comms[rank], 2, id, rank, &config));
  }
  ncclResult_t state = ncclInProgress;
  ncclCommGetAsyncError(comms[0], &state);
  tell("later", state);
  tell("finalize", ncclCommFinalize(comms[0]));
  tell("finalize_again", ncclCommFinalize(comms[0]));
  tell("abort", ncclCommAbort(comms[0]));
  tell("destroy_again", ncclCommDestroy(comms[0]));
  tell("destroy_null", ncclCommDestroy(nullptr));
}

void errors() {
  errors_of_setup();
  const Ranks ranks = make_ranks(2);
  const Rank& rank = ranks[0];
  int version = 0;
  ncclGetVersion(&version);
  tell("is_the_headers_version", version == NCCL_VERSION_CODE ? 1 : 0);
  tell("no_such_peer", rank.send(4, 2));
  tell("says_why", std::strstr(ncclGetLastError(nullptr), "peer 2") != nullptr ? 1 : 0);
  tell("has_its_text", std::string(ncclGetErrorString(ncclInvalidUsage)).starts_with("invalid usage") ? 1 : 0);
  tell("no_such_type", ncclSend(rank.data, 1, ncclNumTypes, 1, rank.comm, rank.stream));
  tell("null_communicator", ncclSend(rank.data, 1, ncclInt, 1, nullptr, rank.stream));
  tell("other_devices_stream", ncclSend(rank.data, 1, ncclInt, 1, rank.comm, ranks[1].stream));
  tell("to_itself_alone", rank.send(4, 0));
  tell("empty_collective", rank.all_reduce(0));
  ncclGroupStart();
  rank.all_reduce(4);
  rank.send(4, -1);
  tell("group_with_a_failure", ncclGroupEnd());

  ncclRedOp_t scaled = ncclSum;
  float factor = 2;
  ncclRedOpCreatePreMulSum(&scaled, &factor, ncclFloat, ncclScalarHostImmediate, rank.comm);
  tell("own_reduction", ncclAllReduce(rank.data, rank.data, 0, ncclFloat, scaled, rank.comm, rank.stream));
  ncclRedOpDestroy(scaled, rank.comm);
  tell("destroyed_reduction", ncclAllReduce(rank.data, rank.data, 1, ncclFloat, scaled, rank.comm, rank.stream));

  void* handle = nullptr;
  tell("register", ncclCommRegister(rank.comm, rank.data, mebibyte, &handle));
  tell("deregister", ncclCommDeregister(rank.comm, handle));
  tell("too_much_memory", ncclMemAlloc(&handle, mebibyte * mebibyte));
  tell("free", ncclMemFree(rank.data));
}

/// Two ranks make calls that do not fit together.
void mistake() {
  const Ranks ranks = make_ranks(2);
  const std::map<std::string, std::function<void(const Rank&)>> calls{
      {"kind", [](const Rank& rank) { make_call(rank.number == 0 ? "all-reduce" : "broadcast", rank, 1024); }},
      {"count", [](const Rank& rank) { rank.all_reduce(mebibyte + (rank.number == 0 ? 0 : 4)); }},
      {"root", [](const Rank& rank) { ncclBcast(rank.data, 1, ncclInt, rank.number, rank.comm, rank.stream); }},
      {"size", [](const Rank& rank) { rank.number == 0 ? rank.send(8, 1) : rank.receive(4, 0); }},
      {"absent", [](const Rank& rank) { rank.all_reduce(rank.number == 0 ? 1024 : 0); }},
      {"unreceived", [](const Rank& rank) { rank.number == 0 ? rank.send(8, 1) : ncclSuccess; }},
      {"both-send-first", [](const Rank& rank) {
         rank.send(4 * mebibyte, 1 - rank.number);
         rank.receive(4 * mebibyte, 1 - rank.number);
       }}};
  for (const Rank& rank : ranks)
    calls.at(words.at(0))(rank);
  if (words.at(1) == "wait")
    wait_for(ranks);
  while (words.at(1) == "poll" && cudaStreamQuery(ranks[0].stream) == cudaErrorNotReady)
    std::this_thread::sleep_for(std::chrono::minutes(1));
}

void init_one_of_two() {
  ncclUniqueId id{};
  if (words.at(0) == "with-id")
    ncclGetUniqueId(&id);
  ncclComm_t comm = nullptr;
  ncclCommInitRank(&comm, 2, id, 0);
}

} // namespace

int main(int argc, char** argv) {
  __cudaRegisterFunction(nullptr, &kernel, nullptr, "work", -1, nullptr, nullptr, nullptr, nullptr, nullptr);
  words.assign(argv + 2, argv + argc);
  const std::map<std::string, void (*)()> cases{{"one-thread", [] { tell("each", seconds_each(make_ranks(8))); }},
                                                {"threads", in_threads},
                                                {"processes", in_processes},
                                                {"graphs", in_graphs},
                                                {"order", order},
                                                {"captured-order", captured_order},
                                                {"overlap", overlap},
                                                {"result", read_result},
                                                {"split", split},
                                                {"alone", alone},
                                                {"late-receiver", late_receiver},
                                                {"groups", groups},
                                                {"send-first", send_first},
                                                {"unlike-groups", unlike_groups},
                                                {"errors", errors},
                                                {"mistake", mistake},
                                                {"init", init_one_of_two},
                                                {"unsupported", [] { pncclGroupStart(); }}};
  cases.at(argv[1])();
}

#pragma once

#include "replay/stand_ins/device/captures.hpp"
#include "replay/stand_ins/device/fat_binary.hpp"
#include "replay/stand_ins/device/memory.hpp"
#include "replay/stand_ins/device/results.hpp"
#include "replay/stand_ins/link/link.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace nodetwin::live {

/// Something that a stream or a graph does.
struct Operation {
  Request request{};     ///< Pause for a graph's empty node.
  Link::Action action{}; ///< Moves its bytes, or is its host function.
  std::optional<TouchedBytes> touched{};
  std::optional<LaunchPointers> pointers{};  ///< Of a kernel. One without them may write anywhere.
  int device = 0;                            ///< In a graph, the one that it runs on.
  std::shared_ptr<const CUgraph_st> child{}; ///< Of a node that stands for a whole graph.

  cudaGraphNodeType node_type() const;
};

} // namespace nodetwin::live

// CUDA's handles point to these.
// NOLINTBEGIN(readability-identifier-naming)
struct CUgraphNode_st {
  nodetwin::live::Operation operation{};
  std::vector<CUgraphNode_st*> after{};
  std::size_t index = 0;
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> nodes{};

  CUgraphNode_st* add(nodetwin::live::Operation operation, std::vector<CUgraphNode_st*> after);
  /// Adds copies of another graph's nodes, its first ones following `after`. Returns its last ones.
  std::vector<CUgraphNode_st*> add_graph(const CUgraph_st& other, const std::vector<CUgraphNode_st*>& after);
};

struct CUgraphExec_st {
  CUgraph_st graph{};
  std::map<int, std::vector<CUstream_st*>> lanes{}; ///< By device: the streams on which its branches run.
  std::vector<std::uint32_t> events{};              ///< By node, and one more for its start.
  std::uint32_t end_event = 0;
  std::optional<std::uint32_t> last_stream{}; ///< Of its latest launch.
};

struct CUstream_st {
  std::uint32_t id = 0;
  int device = 0;
  unsigned flags = 0;
  int priority = 0;
  CUgraph_st* capture = nullptr;
  std::vector<CUgraphNode_st*> captured_tails{};
};

struct CUevent_st {
  std::uint32_t id = 0;
  int device = 0;
  unsigned flags = 0;
  bool is_recorded = false;
  CUgraph_st* capture = nullptr; ///< Its last record was captured there.
  std::vector<CUgraphNode_st*> captured_tails{};
};

/// It only keeps accounts: its memory is the device's like any other.
struct CUmemPoolHandle_st {
  int device = 0;
  std::map<cudaMemPoolAttr, std::uint64_t> figures{{cudaMemPoolReuseFollowEventDependencies, 1},
                                                   {cudaMemPoolReuseAllowOpportunistic, 1},
                                                   {cudaMemPoolReuseAllowInternalDependencies, 1}};
  std::set<int> peers{}; ///< The other devices that may reach its memory.
};
// NOLINTEND(readability-identifier-naming)

namespace nodetwin::live {

inline constexpr int greatest_priority = -5;

struct KernelEntry {
  std::string symbol{};
  const void* fat_binary = nullptr;
  std::optional<std::vector<KernelParameter>> parameters{}; ///< Read at its first launch, if they can be.
  std::optional<std::uint32_t> id{};                        ///< Once it has been launched.
  std::map<int, int> most_dynamic_shared_bytes{};           ///< By device, where the program has set it.
  bool allows_large_clusters = false;
  mutable std::optional<CompiledLimits> known_limits{};

  const CompiledLimits& limits() const {
    if (!known_limits)
      known_limits = compiled_limits(fat_binary, symbol);
    return *known_limits;
  }
  int static_shared_bytes() const { return static_cast<int>(limits().static_shared_bytes); }
  int dynamic_shared_limit(int device) const {
    constexpr int usual_shared_bytes = 48 << 10;
    const auto set = most_dynamic_shared_bytes.find(device);
    return set == most_dynamic_shared_bytes.end() ? std::max(0, usual_shared_bytes - static_shared_bytes())
                                                  : set->second;
  }
};

struct Symbol {
  std::size_t bytes = 0;
  bool is_constant = false;
  std::map<int, void*> addresses{}; ///< By device.
};

struct DeviceState {
  std::size_t used_bytes = 0;
  unsigned flags = 0;
  CUstream_st* legacy = nullptr;
  std::set<int> peers{};
  std::map<cudaLimit, std::size_t> limits{};
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  CUmemPoolHandle_st* default_pool = nullptr;
  CUmemPoolHandle_st* pool = nullptr; ///< Null for the default one.
};

/// Tells which pageable buffers are still in the processor's cache.
class RecentBuffers {
public:
  /// Whether the buffer was copied before, with few other bytes since.
  bool touch(const void* start, std::size_t bytes) {
    constexpr std::size_t few_bytes = 1U << 20U;
    constexpr std::size_t most_buffers = 4096;
    if (last_use_.size() > most_buffers)
      last_use_.clear();
    const auto [last, is_new] = last_use_.try_emplace(start, 0);
    const bool is_warm = !is_new && copied_bytes_ - last->second <= std::max(bytes, few_bytes);
    last->second = copied_bytes_ += bytes;
    return is_warm;
  }

private:
  std::size_t copied_bytes_ = 0;
  std::unordered_map<const void*, std::size_t> last_use_; ///< copied_bytes_ at that time.
};

/// All that the runtime keeps.
struct State {
  std::vector<DeviceState> devices;
  bool has_opened_devices = false;
  AddressSpace memory;
  Results results{Link::get(), memory};
  RecentBuffers recent_buffers;
  std::unordered_map<const void*, KernelEntry> kernels;
  std::unordered_map<const void*, Symbol> symbols;
  std::unordered_set<CUstream_st*> streams;
  std::unordered_set<CUevent_st*> events;
  std::unordered_set<CUmemPoolHandle_st*> pools;
  Captures captures;
  std::uint32_t streams_made = 0;
  std::uint32_t events_made = 0;
  std::uint32_t kernels_named = 0;
};

/// One call of the runtime's API, under its lock. A helper that finds a fault throws the cudaError_t.
class Api {
public:
  /// The first call that needs the devices reads CUDA_VISIBLE_DEVICES, which the program may set until then.
  enum class Devices : std::uint8_t { Needed, NotNeeded };

  explicit Api(Devices devices = Devices::Needed);

  Link& link;
  Link::Lock lock;
  State& state;

  static int& current_device();
  static cudaError_t& last_error();
  static void require(bool holds, cudaError_t failure = cudaErrorInvalidValue) {
    if (!holds)
      throw failure;
  }

  const DeviceFacts& facts(int device) const;
  std::size_t free_bytes(int device) const;
  void* allocate(std::size_t bytes, Space space, unsigned flags = 0, int device = current_device());
  /// The allocation that starts there.
  Allocation& allocated_at(const void* address, bool on_device);
  void release(const Allocation& allocation);
  void* address_of(const void* symbol, std::size_t offset, std::size_t bytes);

  CUstream_st* new_stream(int device, StreamFlavour flavour);
  /// For questions about a stream.
  CUstream_st& find_stream(cudaStream_t handle);
  /// For work or a wait in a stream, which a capture may forbid.
  CUstream_st& stream(cudaStream_t handle);
  CUevent_st& event(cudaEvent_t handle) const;
  std::uint32_t new_event_id() { return state.events_made++; }
  /// In a capture, only an external record becomes a node.
  void record(cudaEvent_t event, cudaStream_t stream, bool is_external = false);
  /// Warns that priorities are not simulated, and returns the nearest that the device has.
  int note_priority(int priority);
  KernelEntry& kernel(const void* function);

  Operation launch(const void* function, dim3 grid, dim3 block, std::size_t shared_bytes, void** arguments = nullptr);
  Operation copy(const Region& dst, const Region& src, const Extent& extent, cudaMemcpyKind kind);
  Operation fill(const Region& dst, int value, std::size_t value_bytes, const Extent& extent);

  /// For a library that hands the host a kernel's result. Counts the read, writes the value of --kernel-results over
  /// `into` if there is one, and returns whether it did. With `from`, the bytes came from there: they are a result only
  /// if they are up to 4 KiB of a device's memory that a kernel may have changed.
  bool read_result(void* into, std::size_t bytes, const void* from = nullptr) {
    return state.results.read(into, bytes, from);
  }
  /// The same, for a caller that knows its result's type, and so converts the value.
  std::optional<double> read_result() { return state.results.read_number(); }

  /// Queues the operation, or adds it to the graph that the stream is capturing.
  void submit(cudaStream_t handle, Operation operation, bool is_synchronous = false);
  /// Sees to its bytes or its function, and returns its request.
  Request prepare(const Operation& operation, const CUstream_st& stream);
  Reply call(Request request, bool needs_reply = false) { return link.call(lock, {&request, 1}, needs_reply); }
  /// A stream that is capturing cannot be waited for.
  CUstream_st& running_stream(cudaStream_t handle);
  void synchronize_device();
  /// Starts a call that acts at once, such as an allocation or a wait, which a capture or a host function may forbid.
  void begin_immediate_call();

private:
  LaunchPointers pointers_of(KernelEntry& kernel, void** arguments) const;
  /// Returns what is to be done to the program's memory, if anything.
  Link::Action note_effects(const Operation& operation, const CUstream_st& on);
};

/// Runs a call's body, which may return an error that is no failure.
template <class Body>
cudaError_t api(const Body& body) noexcept {
  try {
    Api call;
    if constexpr (std::is_void_v<decltype(body(call))>) {
      body(call);
      return cudaSuccess;
    } else {
      return body(call);
    }
  } catch (const cudaError_t failure) {
    return Api::last_error() = failure;
  }
}

/// What a pointer argument points to, which must not be null.
template <class Value>
Value& out(Value* pointer) {
  Api::require(pointer != nullptr);
  return *pointer;
}

inline cudaError_t readiness(const Reply& reply) {
  return reply.is_ready ? cudaSuccess : cudaErrorNotReady;
}

inline Region at(const void* address, std::size_t pitch = 0, std::size_t slice = 0) {
  return {static_cast<std::byte*>(const_cast<void*>(address)), pitch, slice};
}

/// The API's files are compiled twice, and CUDA's header renames the calls that take a stream the second time.
static inline cudaStream_t named(cudaStream_t stream = nullptr) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return stream == nullptr ? cudaStreamPerThread : stream;
#else
  return stream;
#endif
}

Operation copy_3d(Api& call, const cudaMemcpy3DParms& copy);
Operation child_graph(const CUgraph_st& graph);
Operation host_function(Link::Action function);
bool fits_a_device(dim3 grid, dim3 block);
/// Whether CUDA_LAUNCH_BLOCKING makes each launch wait for its kernel.
bool launches_block();

} // namespace nodetwin::live

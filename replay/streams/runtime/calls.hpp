#pragma once

#include "simplatform/model/paths.hpp"

#include <span>

/// What a program asks of the stream runtime, and what came of it.

namespace nodetwin {

using ThreadId = std::uint32_t;
using StreamId = std::uint32_t;
/// A call or a piece of work, numbered in the order issued.
using StepId = std::uint32_t;
inline constexpr StepId no_step = UINT32_MAX;

enum class StreamKind : std::uint8_t {
  NonBlocking,
  Blocking, ///< It waits for its device's Legacy stream, and that for it. A per-thread default stream is one.
  Legacy,
};

enum class StepKind : std::uint8_t {
  Call,
  Kernel,
  Memset,
  Copy,
  Collective,
  Marker,  ///< An event's record or a wait for one. It takes no time.
  Gate,    ///< A host function: it ends when StreamRuntime::open_gate() is called.
  Message, ///< Of MPI. It is on no stream.
};

/// How reports call a step. The client keeps the texts.
struct StepNames {
  std::uint32_t label = 0; ///< The kernel, the kind of copy or the call.
  std::uint32_t name = 0;  ///< The operator that it belongs to, if any.
  std::uint32_t tags = 0;  ///< As Span::tags.
};

/// Something queued on a stream.
struct Work {
  StepKind kind = StepKind::Kernel;
  StreamId stream = 0;
  StepNames names{};
  /// Of a kernel or a memset alone. A copy that has it keeps it, because the platform cannot time that copy.
  /// A collective lasts at least that long.
  std::optional<double> seconds{};
  double room = 1;
  double held_room = 0; ///< The part of the device that a collective keeps from kernels while it runs.
  std::uint64_t bytes = 0;
  NodeId src = 0;
  NodeId dst = 0;
  MemoryKind memory = MemoryKind::Pinned;
  /// From StreamRuntime::add_collective(); several for a batch of messages. They must outlive the work.
  std::span<const std::uint32_t> collectives{};
  std::optional<double> gap_s{};   ///< After what it waits for, in place of the device's usual gap.
  double lead_s = 0;               ///< How long before its call's end it is launched.
  double unexplained_s = 0;        ///< A further wait before it starts, which a trace shows and no record explains.
  std::span<const StepId> after{}; ///< Besides its stream.
  bool is_watched = false;         ///< See StreamRuntime::watch().
  /// It waits behind other streams' work in its hardware queue. A trace shows such waits by itself.
  bool shares_a_channel = false;
  /// Devices whose queued work it waits for, and whose later work waits for it, whatever the streams.
  std::span<const std::uint32_t> fenced_devices{};
  double extra_s =
      0; ///< How much longer a copy takes on each hop than a contiguous one, or a collective than its plan.
  bool loads_code = false; ///< It, and all that follows on the device, waits for what is queued there.
};

struct Call {
  StepNames names{};
  double cost_s = 0; ///< The thread's time in it, if it has nothing to wait for.
  std::span<const Work> works{};
  bool is_graph = false;
  bool is_synchronous = false; ///< As cudaMemcpy is, and cudaMemcpyAsync is not.
  /// Whether a pageable upload that is not synchronous holds the thread, where that is known.
  std::optional<bool> holds_thread{};
  std::span<const StepId> waits{}; ///< It returns only once these have ended.
  std::optional<double> wake_s{};  ///< From then to its return, in place of the device's usual latency.
  double unexplained_s = 0;        ///< A further wait before it returns, as Work has.
  std::uint32_t device = 0;        ///< The one whose latency that is.
  bool is_held = false;            ///< It returns only after StreamRuntime::let_go().
  StepId follows = no_step;        ///< Another thread's call that the thread waited for, before this one.
};

struct Step {
  StepKind kind = StepKind::Call;
  bool has_ended = false;
  bool waited = false;     ///< A call that returned when its cause had ended.
  std::uint32_t place = 0; ///< A call's thread; the stream of the others.
  StepId cause = no_step;  ///< What it waited for last.
  StepNames names{};
  double ready_s = 0;
  double start_s = 0;
  double end_s = 0;
  std::uint64_t bytes = 0;
  NodeId src = 0; ///< Of a copy.
  NodeId dst = 0;
  StepId previous = no_step; ///< Of a call: the one after which its thread made it.
  float unexplained_s = 0;
};

/// A piece of work that reached its collective, and what it had waited for last.
struct Arrival {
  StepId step = no_step;
  StepId cause = no_step;
};

/// A collective that could not start when its first member arrived.
struct LateMeeting {
  Arrival first{};
  Arrival last{};
};

} // namespace nodetwin

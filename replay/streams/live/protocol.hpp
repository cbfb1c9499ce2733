#pragma once

#include "replay/streams/live/plain_types.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

/// How the stand-ins, inside a process, talk to `nodetwin run`. The process fills its shared memory with requests. When
/// that is full, or it needs an answer, it writes a byte to its socket and waits for one.
namespace nodetwin::live {

/// Holds the name of the simulator's socket.
inline constexpr const char* channel_variable = "NODETWIN_CHANNEL";
inline constexpr std::int16_t in_ram = -1;

enum class Verb : std::uint8_t {
  // These take no time.
  OpenDevices, ///< If `id` is 1, its text is CUDA_VISIBLE_DEVICES.
  SetTimer,    ///< `id` fires after `sleep_s`.
  CancelTimer,
  NewMpiGroup,    ///< The communicator `id`. Its text is its members' ranks in the world, as 64-bit numbers.
  NewStream,      ///< `stream` on `device`; `flags` is a StreamFlavour, and `count` the device's hardware queues or 0.
  NameKernel,     ///< `id`, with a text.
  NameBlasKernel, ///< Likewise, but its text starts with a BlasWork.
  Allocated,      ///< `count` is the bytes in use on `device`.
  Warn,           ///< With a text; likewise the next.
  Refuse,
  Notice,     ///< `flags` is a Notice.
  NcclApply,  ///< Rank `id` of this process, on `device`, is to join a communicator; the text is an NcclApplication.
  NcclBatch,  ///< The text is the NcclTransfers of batch `id`, from number `stream` on.
  OpenGate,   ///< The host function `id` has returned.
  BeginGraph, ///< The work up to EndGraph is one call.
  // Each of these is a call of its thread.
  EndGraph, ///< If `count` is 1, event `id` marks the end of its last work.
  Launch,   ///< Of kernel `id`, with `count` blocks.
  Copy, ///< `count` bytes from `device` to `peer`; in rows of `threads` bytes with gaps between them, unless that is 0.
  Memset, ///< Of `count` bytes, which lie in the host's memory if `peer` is in_ram.
  Gate,   ///< The host function `id`.
  Record, ///< Of event `id`; likewise the waits and queries for events.
  StreamWait,
  StreamSync,
  EventSync,
  DeviceSync,
  StreamQuery,
  EventQuery,
  Elapsed,    ///< From event `id` to event `count`.
  NcclLaunch, ///< Of batch `count` by rank `id`.
  NcclJoin,   ///< Rank `id` comes to its communicator.
  NcclWait,   ///< For all its ranks to come, and for the work of rank `id`.
  Mpi,        ///< Its text is an MpiCall, then that call's list. Its buffer lies on `device`.
  Pause,      ///< Only lets `host_s` pass.
  /// Runs the simulation until something is to be done in the program.
  Advance,
};

/// Whether the request is followed by a text, which may be any bytes.
constexpr bool has_text(Verb verb) {
  return verb == Verb::NameKernel || verb == Verb::NameBlasKernel || verb == Verb::Warn || verb == Verb::Refuse ||
         verb == Verb::NcclApply || verb == Verb::NcclBatch || verb == Verb::OpenDevices || verb == Verb::NewMpiGroup ||
         verb == Verb::Mpi;
}

/// A larger download is taken for data that decides nothing.
inline constexpr std::size_t largest_result_bytes = 4096;

/// Where a program depends on what its kernels would have done.
enum class Notice : std::uint8_t {
  ResultRead,     ///< With no --kernel-results.
  ResultGiven,    ///< A read got that value.
  ResultTooShort, ///< A read was too short for it.
  ResultLeft,     ///< A launch left it in memory that the host shares.
  // Each of these comes once for kernel `id`.
  MayLeaveResult,
  MayReachPeer,
  MayReachHost,
};

enum StreamFlavour : std::uint8_t { NonBlocking, Blocking, Legacy };

enum Flag : std::uint8_t {
  Synchronous = 1,
  Pageable = 2,
  WriteCombined = 4,
  Staged = 8,   ///< Between two devices without peer access.
  Watched = 16, ///< The program moves this copy's bytes, as `id`, when it ends.
  InStep = 32,  ///< The thread waits for an Advance that names it. Otherwise the call is simulated at once.
  Warm = 64,    ///< The pageable buffer is the one of a recent copy.
  Fenced = 128, ///< It is ordered with all the work of its stream's device, and of a copy's two devices.
};

struct Request {
  Verb verb = Verb::Pause;
  std::uint8_t flags = 0;
  std::int16_t device = 0;
  std::int16_t peer = 0;
  std::uint16_t process = 0; ///< The simulator fills it in, and turns `device` and `peer` into the platform's numbers.
  std::uint32_t thread = 0;
  std::uint32_t stream = 0;
  std::uint32_t id = 0;
  std::uint32_t threads = 0; ///< Of a block.
  std::uint32_t shared_bytes = 0;
  bool has_pageable_gaps = false; ///< Between a copy's rows.
  std::uint64_t count = 0;        ///< For a text, its length: it fills the requests that follow.
  double host_s = 0;              ///< The thread's time since its last call.
  double sleep_s = 0;             ///< Likewise, but a faster host would not shorten it.
};

inline constexpr std::size_t longest_text = 1U << 17U;

/// The requests that a text takes the place of.
constexpr std::size_t slots_of_text(std::size_t bytes) {
  return (bytes + sizeof(Request) - 1) / sizeof(Request);
}

/// Tells a rank to do an MPI operation for real. All who take part in it are told at once, while they wait.
struct Delivery {
  std::uint32_t operation = 0;
  std::int32_t source = 0; ///< Of the message that a receive has matched; likewise the tag.
  std::int32_t tag = 0;
};

struct Reply {
  enum class Kind : std::uint8_t { Returned, GateReached, CopyEnded, TimerFired, Idle };

  Kind kind = Kind::Returned;
  bool is_ready = true;  ///< A query's answer.
  bool is_false = false; ///< A kernel had no time, so the program must not be heard any more.
  std::uint32_t id = 0;  ///< The thread, the host function, the copy or the timer.
  double now_s = 0;
  double elapsed_s = 0;
  std::array<std::int64_t, 4> values{}; ///< What else a call returns, as its verb says.
};

/// The defaults are an H100's.
struct DeviceFacts {
  std::array<char, 256> name{};
  std::uint64_t memory_bytes = 0;
  double memory_Bps = 3.35e12;
  int major = 9;
  int minor = 0;
  std::int64_t multiprocessors = 132;
  std::int64_t clock_kHz = 1'980'000;
  std::int64_t cache_bytes = 50 << 20;
  std::int64_t resident_threads = 2048; ///< Of a multiprocessor; likewise the next two.
  std::int64_t resident_blocks = 32;
  std::int64_t shared_bytes = 228 << 10;
  bool is_integrated = false;
  std::uint32_t machine = 0;
  std::uint32_t slot = 0;          ///< Its number in its machine, whichever GPUs the process sees.
  std::array<bool, 256> reaches{}; ///< By device: without RAM between them.
};

struct SharedMemory {
  std::int64_t calendar_start_s = 0; ///< What the clocks show as the simulation begins.
  std::int64_t steady_start_s = 0;
  double joined_s = 0; ///< The simulated time at which the process joined.
  bool drops_bytes = false;
  bool measures_host = false;
  std::optional<KernelResult> kernel_result{};
  double host_speed = 1;
  std::uint32_t device_count = 0;
  std::array<DeviceFacts, 256> devices{};
  Reply reply{};
  std::uint32_t delivery_count = 0; ///< If there are any, the process does them and then waits again.
  std::array<Delivery, 256> deliveries{};
  std::uint32_t request_count = 0;
  std::array<Request, 4096> requests{};
};

} // namespace nodetwin::live

#pragma once

#include "replay/streams/live/mpi/mpi_world.hpp"
#include "replay/streams/live/rank_layout.hpp"
#include "replay/streams/trace/host_changes.hpp"

#include <deque>
#include <map>
#include <memory>
#include <set>

namespace nodetwin {

struct LiveProcess;

struct LiveThread {
  LiveProcess* process = nullptr;
  std::uint32_t number = 0; ///< The program's.
  ThreadId id = 0;
  std::vector<live::Request> requests{}; ///< Of its current call.
  std::optional<MpiRequest> mpi{};       ///< Likewise.
  bool is_in_graph = false;

  GraphRun graph{};
  std::optional<double> polling_since_s{};
};

/// What the simulator keeps of one of a program's processes.
struct LiveProcess {
  enum class State : std::uint8_t {
    Running,    ///< It runs its own code, so simulated time stands still.
    Delivering, ///< It makes real MPI calls, and will then wait as before.
    Waiting,
    Ended,
  };
  /// What must happen before its next request is taken.
  enum class Awaits : std::uint8_t { Nothing, OwnCall, AnyEvent };

  live::Rank rank{};
  live::RankPlace place{};
  std::shared_ptr<live::SharedMemory> shared{}; ///< Null once it has ended and its last request is done.
  std::vector<std::int16_t> devices{};          ///< The platform's number for each of its own.
  NodeId ram = 0;

  State state = State::Running;
  std::size_t next_request = 0;
  std::size_t request_count = 0;
  Awaits awaits = Awaits::Nothing;
  std::uint32_t calling_thread = 0;
  bool is_ready = false; ///< It is in the session's list of those that can go on.
  std::deque<live::Reply> events{};

  std::map<std::uint32_t, LiveThread> threads{};
  std::vector<std::uint32_t> threads_in_step{}; ///< Their calls start at the next Advance.
  std::map<std::uint32_t, TimerId> timers{};
  /// By device, the host functions whose streams have reached them. CUDA runs them one after another.
  std::map<std::uint32_t, std::deque<StepId>> due_functions{};
  StepId last_returned = no_step;
};

} // namespace nodetwin

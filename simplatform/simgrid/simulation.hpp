#pragma once

#include "simplatform/model/paths.hpp"

#include <functional>
#include <limits>
#include <memory>

namespace nodetwin {

struct Request {
  std::uint64_t bytes = 0;
  MemoryKind memory = MemoryKind::Pinned;
  /// When the program asked for the copy. If that was earlier, as on a stream, part of its latency has passed.
  double issued_s = std::numeric_limits<double>::infinity();
  /// A copy engine stays with a stream that has its next copy ready, then turns to the streams after it by number.
  /// Copies without one keep the order in which they were issued.
  std::optional<std::uint32_t> stream{};
};

/// One hop of a copy that has ended. It starts when it has its turn in its queue.
struct Hop {
  std::uint32_t path = 0; ///< An index into Paths::all().
  std::uint64_t bytes = 0;
  double start_s = 0;
  double end_s = 0;
};

/// A platform loaded into SimGrid, with its size curves, copy queues and duplex. SimGrid allows one in each
/// process: run_isolated() gives a fresh process. Its methods may be called before run() and from its callbacks.
class Simulation {
public:
  using Action = std::function<void()>;
  using CopyDone = std::function<void(const Hop&)>;

  explicit Simulation(const Platform& platform);
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Paths& paths() const;
  double now() const;

  /// Calls `action` at `time`, or now if that has passed. Equal times keep their order.
  void at(double time, Action action);

  /// Issues a copy along one path.
  void copy(std::uint32_t path, const Request& request, CopyDone done);
  /// Issues a copy, staged if need be; `done` gets the last hop with the start of the first.
  /// Throws an InputError if nothing joins the two nodes.
  void copy(NodeId src, NodeId dst, const Request& request, CopyDone done);

  /// Returns when nothing is left to happen. An exception from a callback passes through, and ends the simulation.
  void run();

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace nodetwin

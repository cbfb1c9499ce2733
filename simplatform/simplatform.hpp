#pragma once

#include "simplatform/base/error.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace simgrid::s4u {
class Engine;
}

/// The installed library, nodetwin::simplatform. It never measures, prints or writes. Figures are in bytes and
/// seconds, and every failure is a nodetwin::Error.
///
/// A `platform` is a folder, a SimGrid XML file or a name, as for the nodetwin command. `memory` is the kind of the
/// RAM buffers: "pinned", "pageable" or "write-combined".
namespace nodetwin {

/// A copy between two memory nodes, such as "RAM" and "CUDA0".
struct TransferRequest {
  std::string src;
  std::string dst;
  std::uint64_t bytes = 0;
};

/// A copy starts when it has its turn in its queue.
struct TransferResult {
  double start_s = 0;
  double end_s = 0;
};

/// A calibrated machine. It does not change, and is cheap to copy.
class Machine {
public:
  /// Throws NotCalibratedError if the platform or one of its matrices is missing, InputError if a file is damaged.
  explicit Machine(const std::string& platform);

  /// What was doubtful in the files.
  const Warnings& warnings() const;
  /// RAM nodes, then CUDA devices, then OpenCL devices.
  const std::vector<std::string>& nodes() const;

  /// The measured matrices. They throw an InputError for a pair without a figure.
  double bandwidth_Bps(const std::string& src, const std::string& dst) const;
  double latency_s(const std::string& src, const std::string& dst) const;
  /// Where a device is best driven from, best first.
  const std::vector<std::string>& nearest_ram(const std::string& device) const;
  const std::vector<std::string>& nearest_cores(const std::string& device) const;

  /// The time of a copy that meets no other, from platform.xml. Needs no simulation.
  double predict(const TransferRequest& transfer, const std::string& memory = "pinned") const;
  /// Has SimGrid time copies that are all issued at time 0, in this order. Runs in a child process, so it may be
  /// called many times, but not once this process has a SimGrid engine of its own.
  std::vector<TransferResult> simulate(const std::vector<TransferRequest>& transfers,
                                       const std::string& memory = "pinned") const;

  /// Takes the place of Engine::load_platform() in a SimGrid program, whose communications then follow the
  /// machine's size curves, copy queues and duplex. The Machine need not outlive the call.
  void load_into(const simgrid::s4u::Engine& engine, const std::string& memory = "pinned") const;

private:
  friend class Simulation;
  struct State;
  std::shared_ptr<const State> state_;
};

class AsyncCopy;

/// A machine's clock and copies, driven step by step from plain code, without actors. Copies of this object are handles
/// to one simulation. A process can have any number of simulations, but not beside a SimGrid engine of its own.
class Simulation {
public:
  explicit Simulation(const Machine& machine);

  double get_clock() const;
  /// Issues a copy now, and returns at once.
  AsyncCopy copy_async(const TransferRequest& transfer, const std::string& memory = "pinned");
  /// Calls `action` at that time. Returns a function that cancels the call.
  std::function<void()> at(double time_s, std::function<void()> action);

  /// These three, and a copy's wait(), move the clock. They must not be called from a callback.
  void run();
  void run_until(double time_s);
  /// False if nothing was left to happen before the condition held.
  bool run_until(const std::function<bool()>& condition);

private:
  friend class AsyncCopy;
  struct State;
  std::shared_ptr<State> state_;
};

/// A copy under way, with the methods of an S4U activity.
class AsyncCopy {
public:
  /// Whether it has ended.
  bool test() const;
  const AsyncCopy& wait() const;
  /// Whether it ended in time.
  bool wait_for(double timeout_s) const;
  const AsyncCopy& on_completion(std::function<void()> callback) const;
  /// Once it has ended. It starts when it has its turn in its queue.
  double get_start_time() const;
  double get_finish_time() const;

private:
  friend class Simulation;
  struct State;
  AsyncCopy(Simulation simulation, std::shared_ptr<State> state)
      : simulation_(std::move(simulation)), state_(std::move(state)) {}

  Simulation simulation_;
  std::shared_ptr<State> state_;
};

} // namespace nodetwin

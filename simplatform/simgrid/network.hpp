#pragma once

#include "simplatform/model/paths.hpp"

#include <functional>
#include <memory>

namespace nodetwin {

/// SimGrid, reduced to what it does for us: it moves bytes along paths and shares the links among them.
/// Its links have no latency, because SimGrid would share them in proportion to it.
class Network {
public:
  /// `wake` is called when an alarm rings or flows have ended, with the tags of those flows.
  using Wake = std::function<void(const std::vector<std::uint32_t>& ended)>;

  /// Throws an Error if this process has had a SimGrid engine before.
  Network(const Platform& platform, const Paths& paths);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  double clock() const;
  /// Starts to move at least one byte, at clock().
  void start_flow(std::uint32_t path, std::uint64_t bytes, std::uint32_t tag);
  /// No flow ends before this time; infinite if there is none.
  double earliest_end() const;
  /// There is one alarm, and every call of `wake` clears it.
  void set_alarm(double time);
  /// Wakes once at clock(), then until no flow and no alarm is left.
  void run(Wake wake);

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace nodetwin

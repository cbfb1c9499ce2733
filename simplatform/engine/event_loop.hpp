#pragma once

#include "simplatform/base/slots.hpp"

#include <functional>
#include <limits>
#include <queue>

namespace nodetwin {

/// Names a timer until it has rung or is cancelled; after that it names nothing.
struct TimerId {
  std::uint32_t slot = 0;
  std::uint64_t serial = 0;
};

/// The simulated clock, and what is to happen when.
class EventLoop {
public:
  using Action = std::function<void()>;

  double now() const { return now_s_; }
  /// Calls `action` at `time_s`, or now if that has passed. Equal times keep their order.
  TimerId at(double time_s, Action action);
  void cancel(TimerId timer);

  /// Infinite without a timer.
  double next_s() const { return heap_.empty() ? std::numeric_limits<double>::infinity() : heap_.top().time_s; }
  /// Moves the clock to next_s(), and calls that timer's action.
  void ring_next();
  /// `time_s` must not be past next_s().
  void advance_to(double time_s);

private:
  struct Entry {
    double time_s;
    TimerId timer;

    bool operator<(const Entry& other) const {
      return time_s != other.time_s ? time_s > other.time_s : timer.serial > other.timer.serial;
    }
  };
  struct Timer {
    std::uint64_t serial = 0; ///< 0 once it has rung or is cancelled.
    Action action{};
  };

  void drop_cancelled();

  double now_s_ = 0;
  std::uint64_t timers_made_ = 0;
  std::priority_queue<Entry> heap_; ///< Its top is never a cancelled timer.
  Slots<Timer> timers_;
};

} // namespace nodetwin

#include "simplatform/simgrid/simulation.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/simgrid/network.hpp"
#include "simplatform/simgrid/queues.hpp"

#include <algorithm>
#include <queue>

namespace nodetwin {

namespace {

/// Values kept under small numbers that are used again once taken back.
template <class Value>
class Slots {
public:
  std::uint32_t put(Value value) {
    if (free_.empty()) {
      values_.push_back(std::move(value));
      return static_cast<std::uint32_t>(values_.size() - 1);
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    values_[slot] = std::move(value);
    return slot;
  }
  Value take(std::uint32_t slot) {
    free_.push_back(slot);
    return std::move(values_[slot]);
  }
  Value& operator[](std::uint32_t slot) { return values_[slot]; }

private:
  std::vector<Value> values_;
  std::vector<std::uint32_t> free_;
};

const Platform& checked(const Platform& platform) {
  require_valid(platform);
  return platform;
}

} // namespace

/// A copy waits for its turn in its queues, spends the part of its lone time that moves no bytes, then becomes a
/// SimGrid flow.
///
/// Timed actions stay in a heap of our own, and run ahead of SimGrid's clock as long as no flow can end first. That
/// saves a round of SimGrid's solver for most tasks, and changes no result.
class Simulation::State {
public:
  explicit State(const Platform& platform)
      : paths(checked(platform)), network_(platform, paths), queues_(paths), last_ends_s_(paths.all().size(), -1) {}

  void at(double time, Action action) {
    if (!(time < limits::seconds))
      throw InputError("the simulated time passes the limit of 1e12 seconds; check the sizes and durations");
    events_.push({std::max(time, now), ++events_made_, actions_.put(std::move(action))});
  }

  void copy(std::uint32_t path, const Request& request, CopyDone done) {
    // A copy that was issued ahead hides its latency only behind a copy on its own path. Any other work hands over.
    const bool handed_over = request.issued_s < now && last_ends_s_.at(path) != now;
    const std::uint32_t id = copies_.put({{path, request.bytes},
                                          request.memory,
                                          request.stream,
                                          handed_over,
                                          handed_over ? now : std::min(request.issued_s, now),
                                          std::move(done)});
    queues_.enter(
        id, path, [this](std::uint32_t next) { take_turn(next); }, request.stream);
  }

  void run() {
    network_.run([this](const std::vector<std::uint32_t>& ended) { advance(ended); });
  }

  const Paths paths;
  double now = 0;

private:
  struct Event {
    double time;
    std::uint64_t order;
    std::uint32_t action;
    bool operator<(const Event& other) const { return time != other.time ? time > other.time : order > other.order; }
  };

  struct ActiveCopy {
    Hop hop;
    MemoryKind memory;
    std::optional<std::uint32_t> stream;
    bool handed_over;
    double issued_s;
    CopyDone done;
    std::uint64_t wire_bytes = 0;
  };

  void take_turn(std::uint32_t id) {
    ActiveCopy& copy = copies_[id];
    const CopyPhases phases(paths.all()[copy.hop.path], copy.hop.bytes, copy.memory, copy.handed_over);
    copy.wire_bytes = phases.wire_bytes;
    copy.hop.start_s = now;
    at(phases.wire_start_s(copy.issued_s, now), [this, id] {
      if (copies_[id].wire_bytes == 0)
        finish(id); // SimGrid never starts an empty comm.
      else
        starting_.push_back(id);
    });
  }

  void finish(std::uint32_t id) {
    ActiveCopy copy = copies_.take(id);
    const auto turn = [this](std::uint32_t next) { take_turn(next); };
    const bool streamed = copy.stream && queues_.serves_streams(copy.hop.path);
    if (!streamed)
      queues_.leave(copy.hop.path, turn);
    last_ends_s_[copy.hop.path] = now;
    copy.hop.end_s = now;
    copy.done(copy.hop);
    if (streamed) // The queue is held until `done` has issued the stream's next copy.
      at(now, [this, path = copy.hop.path, stream = *copy.stream, turn] { queues_.leave_stream(path, stream, turn); });
  }

  void advance(const std::vector<std::uint32_t>& ended) {
    const double clock = network_.clock();
    now = std::max(now, clock);
    for (const std::uint32_t id : ended)
      finish(id);
    double horizon = network_.earliest_end();
    while (true) {
      if (!starting_.empty()) {
        if (now > clock)
          return network_.set_alarm(now);
        for (const std::uint32_t id : starting_)
          network_.start_flow(copies_[id].hop.path, copies_[id].wire_bytes, id);
        starting_.clear();
        horizon = network_.earliest_end();
      }
      if (events_.empty())
        return;
      const Event event = events_.top();
      if (event.time > now && event.time >= horizon)
        return network_.set_alarm(event.time);
      events_.pop();
      now = std::max(now, event.time);
      actions_.take(event.action)();
    }
  }

  Network network_;
  std::priority_queue<Event> events_;
  std::uint64_t events_made_ = 0;
  Slots<Action> actions_;
  Slots<ActiveCopy> copies_;
  CopyQueues queues_;
  std::vector<double> last_ends_s_;     ///< By path.
  std::vector<std::uint32_t> starting_; ///< Flows that start once SimGrid's clock has caught up.
};

Simulation::Simulation(const Platform& platform) : state_(std::make_unique<State>(platform)) {}

Simulation::~Simulation() = default;

const Paths& Simulation::paths() const {
  return state_->paths;
}

double Simulation::now() const {
  return state_->now;
}

void Simulation::at(double time, Action action) {
  state_->at(time, std::move(action));
}

void Simulation::copy(std::uint32_t path, const Request& request, CopyDone done) {
  state_->copy(path, request, std::move(done));
}

void Simulation::copy(NodeId src, NodeId dst, const Request& request, CopyDone done) {
  paths().require_route(src, dst);
  const std::span<const std::uint32_t> hops = paths().hops(src, dst);
  if (hops.size() == 1)
    return copy(hops.front(), request, std::move(done));
  copy(hops.front(), request, [this, hops, memory = request.memory, done = std::move(done)](const Hop& first) {
    copy(hops.back(), {first.bytes, memory}, [done, start_s = first.start_s](const Hop& last) {
      done({last.path, last.bytes, start_s, last.end_s});
    });
  });
}

void Simulation::run() {
  state_->run();
}

} // namespace nodetwin

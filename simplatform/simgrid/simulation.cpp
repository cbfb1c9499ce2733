#include "simplatform/simgrid/simulation.hpp"

#include "simplatform/simgrid/network.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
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
  explicit State(const Platform& platform) : paths(checked(platform)), network_(platform, paths) {
    std::map<std::string, std::size_t> ids;
    for (const Path& path : paths.all()) {
      std::vector<Claim>& claims = claims_.emplace_back();
      for (const std::string* name : {&path.copies.queue, &path.copies.blocks})
        if (!name->empty())
          claims.push_back({ids.emplace(*name, ids.size()).first->second, name == &path.copies.queue});
    }
    queues_.resize(ids.size());
  }

  void at(double time, Action action) {
    if (!(time < 1e12))
      throw InputError("the simulated time passes the limit of 1e12 seconds; check the sizes and durations");
    events_.push({std::max(time, now), ++events_made_, actions_.put(std::move(action))});
  }

  void copy(std::uint32_t path, const Request& request, CopyDone done) {
    const std::uint32_t id = copies_.put({{path, request.bytes},
                                          request.memory,
                                          std::min(request.issued_s, now),
                                          claims_.at(path).size() + 1,
                                          std::move(done)});
    for (const Claim& claim : claims_[path]) {
      queues_[claim.queue].waiting.emplace_back(id, claim.exclusive);
      admit(queues_[claim.queue]);
    }
    pass_gate(id);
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

  struct Claim {
    std::size_t queue;
    bool exclusive;
  };

  struct Queue {
    std::deque<std::pair<std::uint32_t, bool>> waiting;
    std::size_t holders = 0;
    bool exclusive = false;
  };

  struct ActiveCopy {
    Hop hop;
    MemoryKind memory;
    double issued_s;
    std::size_t gates; ///< Queues that have not admitted it yet.
    CopyDone done;
    std::uint64_t wire_bytes = 0;
  };

  void admit(Queue& queue) {
    while (!queue.waiting.empty()) {
      const auto [id, exclusive] = queue.waiting.front();
      if (queue.holders > 0 && (exclusive || queue.exclusive))
        return;
      queue.waiting.pop_front();
      queue.exclusive = exclusive;
      ++queue.holders;
      pass_gate(id);
    }
  }

  void pass_gate(std::uint32_t id) {
    ActiveCopy& copy = copies_[id];
    if (--copy.gates > 0)
      return;
    const Path& path = paths.all()[copy.hop.path];
    const double alone_s = path.seconds(copy.hop.bytes, copy.memory);
    const double lead_s = std::min(alone_s, path.copies.overlap * path.latency_s);
    // A copy that beats its link's rate on the size curve puts fewer bytes on the wire.
    const double wire =
        std::min(static_cast<double>(copy.hop.bytes), std::round((alone_s - lead_s) * path.bandwidth_Bps));
    copy.wire_bytes = static_cast<std::uint64_t>(wire);
    copy.hop.start_s = now;
    const double stall_s = std::max(0.0, alone_s - lead_s - wire / path.bandwidth_Bps);
    at(std::max(now, copy.issued_s + lead_s) + stall_s, [this, id] {
      if (copies_[id].wire_bytes == 0)
        finish(id); // SimGrid never starts an empty comm.
      else
        starting_.push_back(id);
    });
  }

  void finish(std::uint32_t id) {
    ActiveCopy copy = copies_.take(id);
    for (const Claim& claim : claims_[copy.hop.path]) {
      --queues_[claim.queue].holders;
      admit(queues_[claim.queue]);
    }
    copy.hop.end_s = now;
    copy.done(copy.hop);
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
  std::vector<std::vector<Claim>> claims_; ///< By path.
  std::vector<Queue> queues_;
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

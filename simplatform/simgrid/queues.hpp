#pragma once

#include "simplatform/model/paths.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

/// The life of a copy before its bytes move, for our own simulations and for other programs'.
namespace nodetwin {

/// A copy's lone time, split in three: the lead, which may pass while it waits in its queues; the stall, once it
/// has its turn; then the bytes on the wire.
struct CopyPhases {
  double lead_s = 0;
  double stall_s = 0;
  std::uint64_t wire_bytes = 0;

  CopyPhases(const Path& path, std::uint64_t bytes, MemoryKind memory, bool handed_over = false) {
    const double alone_s = path.seconds(bytes, memory);
    const double overlap = std::max(0.0, path.copies.overlap - (handed_over ? path.copies.handover : 0));
    lead_s = std::min(alone_s, overlap * path.latency_s);
    // A copy that beats its link's rate on the size curve puts fewer bytes on the wire.
    const double wire = std::min(static_cast<double>(bytes), std::round((alone_s - lead_s) * path.bandwidth_Bps));
    wire_bytes = static_cast<std::uint64_t>(wire);
    stall_s = std::max(0.0, alone_s - lead_s - wire / path.bandwidth_Bps);
  }

  double wire_start_s(double issued_s, double turn_s) const { return std::max(turn_s, issued_s + lead_s) + stall_s; }
};

/// Gives copies their turns, in the order in which they entered unless they are on streams. A copy is known by a small
/// number. The methods call `turn` with the number of each copy that may now start.
class CopyQueues {
public:
  explicit CopyQueues(const Paths& paths) {
    std::map<std::string, std::size_t> ids;
    for (const Path& path : paths.all()) {
      std::vector<Claim>& claims = claims_.emplace_back();
      for (const std::string* name : {&path.copies.queue, &path.copies.blocks})
        if (!name->empty())
          claims.push_back({ids.emplace(*name, ids.size()).first->second, name == &path.copies.queue});
    }
    queues_.resize(ids.size());
  }

  template <class Turn>
  void enter(std::uint32_t copy, std::uint32_t path, const Turn& turn, std::optional<std::uint32_t> stream = {}) {
    gates_.resize(std::max<std::size_t>(gates_.size(), copy + 1));
    gates_[copy] = claims_.at(path).size() + 1;
    for (const Claim& claim : claims_[path]) {
      queues_[claim.queue].waiting.push_back({copy, claim.exclusive, serves_streams(path) ? stream : std::nullopt});
      admit(queues_[claim.queue], turn);
    }
    if (--gates_[copy] == 0)
      turn(copy);
  }

  /// A copy on `path` that had its turn has ended.
  template <class Turn>
  void leave(std::uint32_t path, const Turn& turn) {
    for (const Claim& claim : claims_[path]) {
      --queues_[claim.queue].holders;
      admit(queues_[claim.queue], turn);
    }
  }

  /// Streams take turns only in a path's one queue: overtaking in two could deadlock.
  bool serves_streams(std::uint32_t path) const { return claims_[path].size() == 1 && claims_[path].front().exclusive; }

  /// As leave(), on a path that serves streams. The next turn goes to this stream if its next copy has just entered,
  /// else to the nearest stream after it.
  template <class Turn>
  void leave_stream(std::uint32_t path, std::uint32_t stream, const Turn& turn) {
    std::deque<Waiter>& waiting = queues_[claims_[path].front().queue].waiting;
    const auto last = std::ranges::find(waiting.begin(), waiting.begin() + std::min(std::ssize(waiting), most_channels),
                                        false, [](const Waiter& waiter) { return waiter.stream.has_value(); });
    // The difference is unsigned, so it wraps round.
    auto next = std::ranges::min_element(waiting.begin(), last, {},
                                         [&](const Waiter& waiter) { return *waiter.stream - stream; });
    if (last != waiting.begin() && waiting.back().stream == stream)
      next = waiting.end() - 1;
    if (next != waiting.begin()) {
      const Waiter chosen = *next;
      waiting.erase(next);
      waiting.push_front(chosen);
    }
    leave(path, turn);
  }

private:
  /// A device serves no more streams at once.
  static constexpr std::ptrdiff_t most_channels = 32;

  struct Waiter {
    std::uint32_t copy;
    bool exclusive;
    std::optional<std::uint32_t> stream;
  };

  struct Claim {
    std::size_t queue;
    bool exclusive;
  };

  struct Queue {
    std::deque<Waiter> waiting;
    std::size_t holders = 0;
    bool exclusive = false;
  };

  template <class Turn>
  void admit(Queue& queue, const Turn& turn) {
    while (!queue.waiting.empty()) {
      const auto [copy, exclusive, stream] = queue.waiting.front();
      if (queue.holders > 0 && (exclusive || queue.exclusive))
        return;
      queue.waiting.pop_front();
      queue.exclusive = exclusive;
      ++queue.holders;
      if (--gates_[copy] == 0)
        turn(copy);
    }
  }

  std::vector<std::vector<Claim>> claims_; ///< By path.
  std::vector<Queue> queues_;
  std::vector<std::size_t> gates_; ///< By copy: the queues that have not admitted it yet.
};

} // namespace nodetwin

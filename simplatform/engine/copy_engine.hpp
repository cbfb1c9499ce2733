#pragma once

#include "simplatform/base/slots.hpp"
#include "simplatform/engine/copy_queues.hpp"

namespace nodetwin {

struct CopyRequest {
  NodeId src = 0;
  NodeId dst = 0;
  std::uint64_t bytes = 0;
  MemoryKind memory = MemoryKind::Pinned;
  /// When the program asked for it, if that was before now: part of its latency has passed since.
  std::optional<double> issued_s{};
  /// A copy engine stays with a stream that has its next copy ready, then turns to the streams after it by number.
  /// Copies without one keep the order in which they came.
  std::optional<std::uint32_t> stream{};
  /// It waited for other work than a copy along the same path, so it hides none of its latency behind that.
  bool handed_over = false;
  /// Of a pageable upload: how long the host has been able to stage its first bytes while its stream was busy.
  double staging_s = 0;
  /// How much longer than a plain copy it holds its queue, on each hop.
  double extra_s = 0;
};

/// The bytes that the links carry: fewer than the copy's where its size curve beats their rate.
std::uint64_t wire_bytes(const Path& path, const CopyRequest& request);

/// A copy starts when its first hop has its turn in its queue.
struct CopyTimes {
  double start_s = 0;
  double end_s = 0;
};

/// What a copy engine runs on: a clock, and links that move bytes.
class CopyMedium {
public:
  virtual ~CopyMedium() = default;
  virtual double now() const = 0;
  virtual void call_at(double time_s, std::function<void()> action) = 0;
  /// Moves at least one byte along the path, then calls CopyEngine::bytes_arrived().
  virtual void move_bytes(CopyId copy, PathId path, std::uint64_t bytes) = 0;
};

/// The life of every copy, in our own simulations and in other SimGrid programs. On each hop it waits for its turn in
/// its queues, stalls for the part of its lone time that moves no bytes, then moves its bytes.
class CopyEngine {
public:
  using Done = std::function<void(const CopyTimes&)>;

  CopyEngine(const Paths& paths, CopyMedium& medium);

  /// `done` is called from the medium, never from here. Throws an InputError if nothing joins the two nodes.
  CopyId issue(const CopyRequest& request, Done done);
  /// Only the last phase, on one path.
  void issue_bare(PathId path, std::uint64_t bytes, Done done);
  void bytes_arrived(CopyId id);
  /// The copy moves no more bytes, and ends as soon as it has left its queues.
  void cancel(CopyId id) { copies_[id].is_cancelled = true; }
  std::size_t under_way() const { return copies_.size(); }

private:
  struct Copy {
    CopyRequest request{};
    std::span<const PathId> hops{}; ///< Those left, the current one first; none for a bare flow.
    Done done{};
    std::optional<double> start_s{};
    std::uint64_t wire_bytes = 0;
    bool is_cancelled = false;
    bool has_company = false; ///< Other copies used its RAM node while it waited.
  };

  void enter_queues(CopyId id);
  void take_turn(CopyId id);
  void go_on_wire(CopyId id);
  void finish(CopyId id);
  std::uint32_t& copies_in_ram(const Path& path);

  const Paths& paths_;
  CopyMedium& medium_;
  CopyQueues queues_;
  Slots<Copy> copies_;
  std::vector<std::uint32_t> copies_by_node_; ///< The hops under way from or to each RAM node.
};

} // namespace nodetwin

#include "simplatform/engine/copy_engine.hpp"

#include <algorithm>
#include <cmath>

namespace nodetwin {
namespace {

/// A hop's lone time, split in three: the lead, which may pass while it waits in its queues; the stall, once it has its
/// turn; then the bytes on the wire.
struct CopyPhases {
  double lead_s = 0;
  double stall_s = 0;
  std::uint64_t wire_bytes = 0;
};

/// The driver stages this much of a pageable upload before the device takes any.
constexpr std::uint64_t staging_buffer_bytes = 2U << 20U;

double staged_s(const Path& path, const CopyRequest& request) {
  if (request.staging_s == 0)
    return 0;
  const double buffered_part =
      static_cast<double>(staging_buffer_bytes) / static_cast<double>(std::max(request.bytes, staging_buffer_bytes));
  return std::min(request.staging_s, buffered_part * (path.seconds(request.bytes, request.memory) - path.latency_s));
}

CopyPhases phases_of(const Path& path, const CopyRequest& request) {
  const double alone_s = path.seconds(request.bytes, request.memory);
  const double handover = request.handed_over ? path.copies->handover : 0;
  const double overlap = std::max(0.0, path.copies->overlap - handover);
  const double lead_s = std::min(alone_s, overlap * path.latency_s);
  // A copy that beats its link's rate on the size curve puts fewer bytes on the wire.
  const double bytes_in_time = std::round((alone_s - lead_s) * path.bandwidth_Bps);
  const double wire_bytes = std::min(static_cast<double>(request.bytes), bytes_in_time);
  const double stall_s = std::max(0.0, alone_s - lead_s - wire_bytes / path.bandwidth_Bps);
  const double hidden_s = std::min(stall_s, staged_s(path, request));
  return {lead_s, stall_s - hidden_s + request.extra_s, static_cast<std::uint64_t>(wire_bytes)};
}

} // namespace

std::uint64_t wire_bytes(const Path& path, const CopyRequest& request) {
  return phases_of(path, request).wire_bytes;
}

CopyEngine::CopyEngine(const Paths& paths, CopyMedium& medium)
    : paths_(paths), medium_(medium), queues_([this](CopyId id) { take_turn(id); }) {}

CopyId CopyEngine::issue(const CopyRequest& request, Done done) {
  paths_.require_route(request.src, request.dst);
  const CopyId id = copies_.put({request, paths_.hops(request.src, request.dst), std::move(done)});
  if (request.handed_over || !request.issued_s)
    copies_[id].request.issued_s = medium_.now();
  enter_queues(id);
  return id;
}

void CopyEngine::issue_bare(PathId path, std::uint64_t bytes, Done done) {
  medium_.move_bytes(copies_.put({.done = std::move(done), .start_s = medium_.now()}), path, bytes);
}

std::uint32_t& CopyEngine::copies_in_ram(const Path& path) {
  const NodeId ram = is_device(paths_.kind(path.dst)) ? path.src : path.dst;
  return grown_to(copies_by_node_, ram);
}

void CopyEngine::enter_queues(CopyId id) {
  const Path& path = paths_.path(copies_[id].hops.front());
  copies_[id].has_company = ++copies_in_ram(path) > 1;
  queues_.enter(id, path, copies_[id].request.stream);
}

void CopyEngine::take_turn(CopyId id) {
  Copy& copy = copies_[id];
  const double now_s = medium_.now();
  const CopyPhases phases = phases_of(paths_.path(copy.hops.front()), copy.request);
  copy.start_s = copy.start_s.value_or(now_s);
  copy.wire_bytes = phases.wire_bytes;
  const double lead_ends_s = std::max(now_s, *copy.request.issued_s + phases.lead_s);
  medium_.call_at(copy.is_cancelled ? now_s : lead_ends_s + phases.stall_s, [this, id] { go_on_wire(id); });
}

void CopyEngine::go_on_wire(CopyId id) {
  Copy& copy = copies_[id];
  // A lone download that beats its link's rate lands in the processor's cache. Several buffers at once do not fit
  // there.
  const Path& path = paths_.path(copy.hops.front());
  const bool is_pinned_download = !is_device(paths_.kind(path.dst)) && copy.request.memory == MemoryKind::Pinned;
  if (is_pinned_download && (copy.has_company || copies_in_ram(path) > 1))
    copy.wire_bytes = copy.request.bytes;

  if (copy.wire_bytes == 0 || copy.is_cancelled)
    bytes_arrived(id);
  else
    medium_.move_bytes(id, copy.hops.front(), copy.wire_bytes);
}

void CopyEngine::bytes_arrived(CopyId id) {
  Copy& copy = copies_[id];
  if (copy.hops.empty())
    return finish(id);
  const PathId path = copy.hops.front();
  --copies_in_ram(paths_.path(path));
  const std::optional<std::uint32_t> stream = copy.request.stream;
  const bool keeps_queue = stream && CopyQueues::serves_streams(paths_.path(path));
  if (!keeps_queue)
    queues_.leave(paths_.path(path));

  copy.hops = copy.hops.subspan(1);
  if (copy.hops.empty() || copy.is_cancelled) {
    finish(id);
  } else {
    copy.request.issued_s = medium_.now();
    copy.request.handed_over = false;
    enter_queues(id);
  }
  // By now `done` has issued the stream's next copy, if it has one.
  if (keeps_queue)
    medium_.call_at(medium_.now(), [this, path, own = *stream] { queues_.leave_stream(paths_.path(path), own); });
}

void CopyEngine::finish(CopyId id) {
  const Copy ended = copies_.take(id);
  ended.done({*ended.start_s, medium_.now()});
}

} // namespace nodetwin

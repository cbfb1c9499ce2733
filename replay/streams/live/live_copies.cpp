#include "replay/streams/live/live_calls.hpp"

#include "replay/streams/runtime/device_costs.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>

/// The part of LiveCalls that turns copies into work.
namespace nodetwin {

namespace {

/// No row of a 2D or 3D copy costs less than this many bytes within a memory, or on a bus. A row of pageable memory
/// with gaps also costs the host some time. All are from an H200.
constexpr std::uint64_t memory_row_bytes = 448;
constexpr std::uint64_t packet_bytes = 256;
constexpr double pageable_row_s = 70e-9;

} // namespace

double LiveCalls::inner_copy_s(std::uint32_t device, std::uint64_t bytes) {
  constexpr double shortest_s = 1.1e-6;
  constexpr double usual_memory_Bps = 2e12;
  if (const std::optional<double> seconds =
          inner_copy_seconds(runtime_.paths(), runtime_.devices()[device].node, bytes))
    return *seconds;
  const double memory_Bps = hosts_[device]->gpu.memory_Bps;
  guessed_inner_copies_ = guessed_inner_copies_ || (memory_Bps == 0 && bytes > MiB);
  return shortest_s + static_cast<double>(bytes) / (0.42 * (memory_Bps > 0 ? memory_Bps : usual_memory_Bps));
}

std::uint64_t LiveCalls::padded_bytes(const live::Request& copy, std::uint64_t least_row_bytes) {
  constexpr std::uint64_t negligible_bytes = 64 * KiB;
  const std::uint64_t row_bytes = copy.threads;
  if (row_bytes == 0 || row_bytes >= least_row_bytes)
    return copy.count;
  const std::uint64_t padded = copy.count / row_bytes * least_row_bytes;
  guessed_narrow_rows_ = guessed_narrow_rows_ || padded - copy.count > negligible_bytes;
  return padded;
}

double LiveCalls::pageable_gaps_s(const live::Request& copy) {
  constexpr std::uint64_t negligible_rows = 256;
  constexpr std::uint64_t wide_row_bytes = 4000;
  if (!copy.has_pageable_gaps || copy.threads == 0 || copy.threads >= wide_row_bytes)
    return 0;
  const std::uint64_t rows = copy.count / copy.threads;
  guessed_narrow_rows_ = guessed_narrow_rows_ || rows > negligible_rows;
  return static_cast<double>(rows) * pageable_row_s;
}

double LiveCalls::narrow_rows_s(const live::Request& request, const Work& copy) {
  const std::uint64_t padding_bytes = padded_bytes(request, packet_bytes) - copy.bytes;
  if (padding_bytes == 0)
    return 0;
  const Paths& paths = runtime_.paths();
  const double longer_s =
      paths.seconds(copy.src, copy.dst, copy.bytes + padding_bytes) - paths.seconds(copy.src, copy.dst, copy.bytes);
  return std::max(0.0, longer_s) / static_cast<double>(paths.hops(copy.src, copy.dst).size());
}

void LiveCalls::add_copy(const live::Request& request) {
  const Paths& paths = runtime_.paths();
  const auto node_of = [&](std::int16_t device, std::int16_t other) {
    if (device != live::in_ram)
      return runtime_.devices().at(device).node;
    return paths.nearest_ram(runtime_.devices().at(other != live::in_ram ? other : device_of(request)).node);
  };
  const bool crosses_the_bus = request.device == live::in_ram || request.peer == live::in_ram;
  MemoryKind stated = (request.flags & live::WriteCombined) != 0 ? MemoryKind::WriteCombined : MemoryKind::Pinned;
  if ((request.flags & live::Pageable) != 0)
    stated = (request.flags & live::Warm) != 0 ? MemoryKind::WarmPageable : MemoryKind::Pageable;
  Work work{.kind = StepKind::Copy,
            .stream = stream_of(request),
            .bytes = request.count,
            .src = node_of(request.device, request.peer),
            .dst = node_of(request.peer, request.device),
            .memory = crosses_the_bus ? scenario_.options.program.memory_of(stated) : MemoryKind::Pinned};
  const auto add = [&](const Work& copy) {
    const CopyEnd ram = is_pageable(copy.memory) ? CopyEnd::Pageable : CopyEnd::Pinned;
    const std::pair ends{is_device(paths.kind(copy.src)) ? CopyEnd::Device : ram,
                         is_device(paths.kind(copy.dst)) ? CopyEnd::Device : ram};
    std::uint32_t& label = copy_labels_[ends];
    if (label == 0)
      label = names_.intern(copy_label(ends.first, ends.second, false));
    works_.push_back(copy);
    if (copy.src != copy.dst)
      works_.back().extra_s = narrow_rows_s(request, copy) + pageable_gaps_s(request);
    works_.back().names.label = label;
  };
  if ((request.flags & live::Fenced) != 0) {
    fenced_ = {device_of(request), static_cast<std::uint32_t>(request.device),
               static_cast<std::uint32_t>(request.peer)};
    work.fenced_devices = fenced_;
  }
  if (work.src == work.dst) {
    const std::uint64_t bytes = padded_bytes(request, crosses_the_bus ? 0 : memory_row_bytes);
    work.seconds =
        crosses_the_bus ? static_cast<double>(bytes) / usual_memcpy_Bps : inner_copy_s(request.device, bytes);
  } else if ((request.flags & live::Staged) != 0) {
    Work download = work;
    work.src = download.dst = paths.nearest_ram(work.src);
    add(download);
  }
  work.is_watched = (request.flags & live::Watched) != 0;
  if (work.is_watched)
    numbers_[next_step()] = request.id;
  add(work);
}

/// The driver copies pageable uploads into a buffer of its own. While that has room, they do not wait for their stream.
void LiveCalls::stage_upload(const live::Request& request, Call& call) {
  constexpr std::uint64_t buffer_bytes = 2 * MiB;
  const Work& copy = works_.back();
  const bool is_upload = is_pageable(copy.memory) && is_device(runtime_.paths().kind(copy.dst));
  if (!is_upload || call.is_synchronous || copy.bytes > buffer_bytes || !runtime_.holds_thread(copy, call))
    return;
  std::deque<StagedUpload>& staged = objects_of(request).staged_uploads;
  staged.push_back({next_step() - 1, copy.bytes});
  std::uint64_t bytes = 0;
  for (const StagedUpload& upload : staged)
    bytes += upload.bytes;
  for (; bytes > buffer_bytes; staged.pop_front()) {
    waits_.push_back(staged.front().step);
    bytes -= staged.front().bytes;
  }
  call.waits = waits_;
  call.holds_thread = false;
  call.cost_s = runtime_.paths().seconds(copy.src, copy.dst, copy.bytes, copy.memory) + copy.extra_s;
}

void LiveCalls::warn_of_copies(Warnings& warnings) const {
  if (guessed_narrow_rows_)
    warnings.emplace_back("the program copies many narrow rows. Their cost depends on their pitch, and may be several "
                          "times more or less than is assumed here");
  if (guessed_inner_copies_)
    warnings.emplace_back(
        "the platform has no figure for copies within a GPU, so those and memsets are timed for a memory of 2 TB/s");
}

} // namespace nodetwin

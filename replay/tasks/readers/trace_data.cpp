#include "replay/tasks/readers/trace_data.hpp"

#include "simplatform/base/limits.hpp"

#include <fmt/core.h>
#include <unordered_map>

namespace nodetwin {

TraceData::TraceData(const TraceJobs& trace, const std::unordered_map<std::uint64_t, TraceHandle>& handles,
                     WorkloadBuilder& builder) {
  const PlaceId ram = builder.place("RAM");
  for (std::size_t job = 0; job < trace.jobs.size(); ++job)
    for (const TraceBuffer& buffer : trace.buffers[job]) {
      if (trace.jobs[job].kind != TaskKind::Compute)
        break;
      if (const std::optional<DataId> known = find(buffer); known && pieces_[*known].bytes == buffer.bytes)
        continue;
      const auto described = handles.find(buffer.handle);
      const TraceHandle handle = described != handles.end() ? described->second : TraceHandle{};
      has_tiles_ = has_tiles_ || (handle.is_matrix && handle.parent != 0);
      const DataId id =
          builder.add_data(handle.name.empty() ? fmt::format("{:x}", buffer.handle) : handle.name,
                           {.bytes = buffer.bytes, .home = handle.has_home ? ram : 0, .line = trace.jobs[job].line});
      by_handle_.emplace(buffer.handle, id);
      pieces_.push_back({buffer.handle, buffer.bytes});
    }
  find_parts(handles, builder);
}

/// Of the buffer's size if there is one; a hint gives no size.
std::optional<DataId> TraceData::find(const TraceBuffer& buffer) const {
  const auto [first, last] = by_handle_.equal_range(buffer.handle);
  for (auto at = first; at != last; ++at)
    if (pieces_[at->second].bytes == buffer.bytes)
      return at->second;
  return first == last ? std::nullopt : std::optional(first->second);
}

void TraceData::find_parts(const std::unordered_map<std::uint64_t, TraceHandle>& handles, WorkloadBuilder& builder) {
  for (DataId part = 0; part < pieces_.size(); ++part) {
    auto handle = handles.find(pieces_[part].handle);
    for (std::size_t depth = 0; depth < limits::nesting && handle != handles.end(); ++depth) {
      const std::optional<DataId> whole = find({handle->second.parent});
      if (whole && pieces_[*whole].bytes > pieces_[part].bytes) {
        pieces_[*whole].parts.push_back(part);
        break;
      }
      handle = handles.find(handle->second.parent);
    }
  }
  for (DataId whole = 0; whole < pieces_.size(); ++whole) {
    double parts_bytes = 0;
    for (const DataId part : pieces_[whole].parts)
      parts_bytes += static_cast<double>(pieces_[part].bytes);
    // Parts that add up to more come from several partitions of it; the trace does not say how they overlap.
    if (parts_bytes > static_cast<double>(pieces_[whole].bytes))
      pieces_[whole].parts.clear();
    else
      builder.data(whole).bytes -= std::min(pieces_[whole].bytes, static_cast<std::uint64_t>(parts_bytes));
  }
}

void TraceData::add_accesses(const TraceBuffer& buffer, std::vector<Access>& accesses) const {
  const std::optional<DataId> piece = find(buffer);
  if (!piece)
    return;
  std::size_t next = accesses.size();
  for (accesses.push_back({*piece, buffer.mode}); next < accesses.size(); ++next)
    for (const DataId part : pieces_[accesses[next].data].parts)
      accesses.push_back({part, buffer.mode});
}

} // namespace nodetwin

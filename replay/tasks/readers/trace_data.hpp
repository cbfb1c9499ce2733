#pragma once

#include "replay/tasks/graph/builder.hpp"
#include "replay/tasks/readers/trace_files.hpp"
#include <unordered_map>

namespace nodetwin {

/// Turns a trace's handles into data. A handle whose parts are used too stands for those parts and the rest of it,
/// so that the whole and its parts stay coherent.
class TraceData {
public:
  TraceData(const TraceJobs& trace, const std::unordered_map<std::uint64_t, TraceHandle>& handles,
            WorkloadBuilder& builder);

  /// Appends the accesses that the buffer stands for.
  void add_accesses(const TraceBuffer& buffer, std::vector<Access>& accesses) const;
  std::size_t size() const { return pieces_.size(); }
  /// Whether a task uses a part of a matrix.
  bool has_tiles() const { return has_tiles_; }

private:
  struct Piece {
    std::uint64_t handle = 0;
    std::uint64_t bytes = 0;
    std::vector<DataId> parts{};
  };

  std::optional<DataId> find(const TraceBuffer& buffer) const;
  void find_parts(const std::unordered_map<std::uint64_t, TraceHandle>& handles, WorkloadBuilder& builder);

  std::vector<Piece> pieces_;
  /// An address can be used again for data of another size.
  std::unordered_multimap<std::uint64_t, DataId> by_handle_;
  bool has_tiles_ = false;
};

} // namespace nodetwin

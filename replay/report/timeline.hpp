#pragma once

#include "replay/study/scenario.hpp"

/// A schedule arranged in rows, as traces and the report draw it.
namespace nodetwin {

/// For each worker, its tasks in the order in which they ran.
std::vector<std::vector<TaskId>> tasks_by_worker(const FinishedRun& run);

/// Transfers between two nodes that never overlap. A path has as many lanes as it had transfers at once.
struct TransferLane {
  std::string name{};
  NodeId src = 0;
  NodeId dst = 0;
  std::vector<std::uint32_t> transfers{}; ///< Indices into Schedule::transfers, in order.
};

std::vector<TransferLane> transfer_lanes(const Schedule& schedule);

inline constexpr std::array<std::string_view, 4> copy_cause_names{"fetch", "prefetch", "write-back", "explicit copy"};

inline std::string_view cause_name(const TransferRun& transfer) {
  return copy_cause_names.at(static_cast<std::size_t>(transfer.cause));
}

/// The bytes held on a node from a time on.
struct MemoryLevel {
  double time_s = 0;
  std::int64_t bytes = 0;
};

/// For each node, one level for each time at which it changed.
std::vector<std::vector<MemoryLevel>> memory_levels(const Schedule& schedule);

} // namespace nodetwin

#include "replay/report/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>

namespace nodetwin {

std::vector<std::vector<TaskId>> tasks_by_worker(const FinishedRun& run) {
  const std::vector<TaskRun>& runs = run.schedule.runs;
  std::vector<std::vector<TaskId>> rows(run.schedule.workers.size());
  for (const TaskId task : run.workload.order) // Decides between tasks that take no time.
    if (runs[task].worker != no_worker)
      rows[runs[task].worker].push_back(task);
  for (std::vector<TaskId>& row : rows)
    std::ranges::stable_sort(row, {}, [&](TaskId task) { return std::pair(runs[task].start_s, runs[task].end_s); });
  return rows;
}

std::vector<TransferLane> transfer_lanes(const Schedule& schedule) {
  const std::vector<TransferRun>& transfers = schedule.transfers;
  std::map<std::pair<NodeId, NodeId>, std::vector<std::uint32_t>> by_path;
  for (std::uint32_t index = 0; index < transfers.size(); ++index)
    by_path[{transfers[index].src, transfers[index].dst}].push_back(index);

  std::vector<TransferLane> lanes;
  for (auto& [ends, indices] : by_path) {
    std::ranges::stable_sort(indices, {}, [&](std::uint32_t index) { return transfers[index].start_s; });
    const std::string name = schedule.nodes[ends.first].name + " to " + schedule.nodes[ends.second].name;
    using FreeAt = std::pair<double, std::size_t>;
    std::priority_queue<FreeAt, std::vector<FreeAt>, std::greater<>> free_at;
    for (const std::uint32_t index : indices) {
      std::size_t lane = lanes.size();
      if (!free_at.empty() && free_at.top().first <= transfers[index].start_s) {
        lane = free_at.top().second;
        free_at.pop();
      } else {
        lanes.push_back(
            {free_at.empty() ? name : fmt::format("{} ({})", name, free_at.size() + 1), ends.first, ends.second});
      }
      lanes[lane].transfers.push_back(index);
      free_at.emplace(transfers[index].end_s, lane);
    }
  }
  return lanes;
}

std::vector<std::vector<MemoryLevel>> memory_levels(const Schedule& schedule) {
  std::vector<std::vector<MemoryLevel>> nodes(schedule.nodes.size());
  for (const MemoryChange& change : schedule.memory) {
    std::vector<MemoryLevel>& levels = nodes[change.node];
    if (levels.empty() || levels.back().time_s != change.time_s)
      levels.push_back({change.time_s, levels.empty() ? 0 : levels.back().bytes});
    levels.back().bytes += change.bytes;
  }
  return nodes;
}

} // namespace nodetwin

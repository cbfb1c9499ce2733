#pragma once

#include "replay/study/scenario.hpp"

/// Where a schedule's time went.
namespace nodetwin {

/// Why a worker ran nothing, judged by the task that it ran next.
enum class IdleCause : std::uint8_t {
  Dependencies, ///< That task's predecessors had not ended.
  Data,         ///< Its data was on the way, or waited for room.
  Scheduler,    ///< It was ready, and had not been given to this worker.
  Overhead,     ///< It was not yet submitted, or the runtime's cost before a task was being paid.
  NoWork,       ///< There was no next task.
};
inline constexpr std::size_t idle_cause_count = 5;

/// Seconds, by IdleCause. With the worker's busy time they add up to the makespan.
using IdleTime = std::array<double, idle_cause_count>;

struct CriticalPath {
  /// The last task to end, preceded by the predecessor that ended last, and so on. In order of time.
  std::vector<TaskId> tasks{};
  /// These add up to the makespan.
  double running_s = 0;
  double queued_s = 0; ///< Ready, while the worker that ran it was busy or had not been given it.
  double data_s = 0;   ///< Explicit copies, and waits for data.
  double overhead_s = 0;
};

struct Analysis {
  std::vector<IdleTime> idle{}; ///< By worker.
  CriticalPath critical_path{};
};

Analysis analyse(const FinishedRun& run);

} // namespace nodetwin

#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"
#include "simplatform/model/paths.hpp"

/// What a replay gives.
namespace nodetwin {

/// ready <= taken <= start <= end. From ready to taken it was with the scheduler; from taken to start its worker held
/// it, while its data came or the task before it ran.
struct TaskRun {
  WorkerId worker = no_worker; ///< Only tasks of kind Compute have one.
  double ready_s = 0;
  double taken_s = 0;
  double start_s = 0;
  double end_s = 0;
};

enum class CopyCause : std::uint8_t { Fetch, Prefetch, WriteBack, Explicit };

/// One hop. It starts when it has its turn in its queue; hops of one path overlap only where there is no queue.
struct TransferRun {
  DataId data = 0;
  NodeId src = 0;
  NodeId dst = 0;
  CopyCause cause = CopyCause::Fetch;
  bool partial = false; ///< A partial result of a reduction, not the data itself.
  double start_s = 0;
  double end_s = 0;
};

/// Memory taken (bytes above 0) or given back on a node.
struct MemoryChange {
  double time_s = 0;
  DataId data = no_data; ///< no_data for scratch space and partial results.
  NodeId node = 0;
  std::int64_t bytes = 0;
};

struct WorkerUse {
  std::size_t tasks = 0;
  double busy_s = 0;
};

/// What went from one memory node straight to another.
struct PathUse {
  NodeId src = 0;
  NodeId dst = 0;
  std::size_t transfers = 0;
  std::uint64_t bytes = 0;
  double busy_s = 0;
};

struct LinkUse {
  std::string name{};
  std::uint64_t bytes = 0;
};

struct NodeUse {
  std::string name{};
  std::uint64_t capacity_bytes = 0; ///< 0 if unknown.
  std::uint64_t peak_bytes = 0;
  std::size_t evictions = 0;
};

struct Schedule {
  std::string scheduler{};
  double makespan_s = 0;
  double area_bound_s = 0;          ///< All the work, spread perfectly over the workers.
  double critical_path_bound_s = 0; ///< The longest chain, each task on its fastest worker, with free copies.
  std::size_t tasks = 0;            ///< Those that ran on a worker.
  std::size_t transfer_count = 0;   ///< Hops that ended within the makespan.
  std::uint64_t bytes_moved = 0;
  double flops = 0; ///< 0 unless known for every task.
  std::size_t extrapolated_tasks = 0;

  std::vector<Worker> workers{};
  std::vector<WorkerUse> worker_use{};
  std::vector<NodeUse> nodes{}; ///< By NodeId.
  std::vector<PathUse> paths{}; ///< Those that were used.
  std::vector<LinkUse> links{}; ///< Those that were used.
  std::vector<TaskRun> runs{};  ///< By TaskId.

  /// Only with ReplayOptions::record, in the order in which they ended or happened.
  std::vector<TransferRun> transfers{};
  std::vector<MemoryChange> memory{};

  Warnings warnings{};

  double lower_bound_s() const { return area_bound_s > critical_path_bound_s ? area_bound_s : critical_path_bound_s; }
};

} // namespace nodetwin

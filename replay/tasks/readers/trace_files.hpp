#pragma once

#include "replay/tasks/graph/workload.hpp"

#include <filesystem>
#include <unordered_map>

/// The files that StarPU's starpu_fxt_tool writes, as they stand.
namespace nodetwin {

struct TraceBuffer {
  std::uint64_t handle = 0;
  std::uint64_t bytes = 0;
  Mode mode = Mode::Read;
};

/// One record of tasks.rec. Times are in seconds.
struct TraceJob {
  TaskKind kind = TaskKind::Sync;
  std::uint32_t line = 0;
  std::uint64_t id = 0;
  std::uint64_t submit_order = 0; ///< 0 if it has none; likewise the tag.
  std::uint64_t tag = 0;
  std::uint32_t name = 0; ///< In TraceJobs::names.
  std::uint32_t model = 0;
  std::optional<std::uint32_t> footprint{};
  std::int32_t priority = 0;
  std::uint32_t worker = 0;
  std::uint32_t node = 0;
  double flops = 0;
  double submit_s = -1; ///< Negative if it has none.
  double start_s = 0;
  double end_s = 0;
};

struct TraceJobs {
  NameIndex names{};
  std::vector<TraceJob> jobs{};
  Lists<TraceBuffer> buffers{};
  Lists<std::uint64_t> depends_on{};
};

/// Throws an InputError for a file that is empty, cut inside a record, of another kind, or impossible.
TraceJobs read_tasks_rec(const std::filesystem::path& file);

struct TraceHandle {
  bool has_home = true;
  bool is_matrix = false;
  std::uint64_t parent = 0;
  std::string name{};
};

std::unordered_map<std::uint64_t, TraceHandle> read_data_rec(const std::filesystem::path& file);

/// What dag.dot adds to tasks.rec.
struct TraceGraph {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> tag_edges{}; ///< (before, after)
  std::vector<std::uint64_t> tagged_jobs{};
};

TraceGraph read_dag_dot(const std::filesystem::path& file);

} // namespace nodetwin

#pragma once

#include "simplatform/edit/setting.hpp"
#include "simplatform/model/kernels.hpp"
#include <map>

namespace nodetwin {

/// A named part of a time.
struct TimeShare {
  std::string name{};
  double seconds = 0;
};

struct WorkerUse {
  std::string name{};
  HostKind kind = HostKind::Cpu;
  std::uint32_t group = 0; ///< Workers of one group are equally fast.
  std::size_t tasks = 0;
  double busy_s = 0; ///< Without first calls.
};

struct KernelUse {
  std::string name{};
  std::size_t tasks = 0;
  double busy_s = 0;
  double first_call_s = 0; ///< The longest that it paid.
};

struct LinkUse {
  std::string name{};
  std::uint64_t bytes = 0;
  double bandwidth_Bps = 0;
  double latency_s = 0;
  Origin origin = Origin::Estimated;
  double busy_s = 0;     ///< The time that its load takes at its full bandwidth.
  std::size_t paths = 0; ///< Those of the platform that cross it.
};

/// What went from one memory node straight to another.
struct PathUse {
  std::string src{};
  std::string dst{};
  std::size_t transfers = 0;
  std::uint64_t bytes = 0;
  double busy_s = 0;
  std::vector<std::size_t> links{}; ///< Indices into Summary::links.
};

struct NodeUse {
  std::string name{};
  std::uint64_t capacity_bytes = 0; ///< 0 if unknown.
  std::uint64_t peak_bytes = 0;
  std::size_t evictions = 0;
};

struct ModelMean {
  std::string kernel{};
  std::string device{};
  double mean_s = 0;
};

/// A way to change the run, and what the run then takes.
struct Improvement {
  /// "link", "latency", "kernel", "first_call", "memory", "overhead", "workers", "gpus", "scheduler", "buffers",
  /// "graphs" or "host".
  std::string kind{};
  std::string resource{}; ///< Its name; a pattern where it is several.
  std::string label{};    ///< For people.
  std::vector<Setting> settings{};
  std::string scheduler{}; ///< Empty for the run's own.
  double makespan_s = 0;
  double gain = 0; ///< The part of the makespan that it saves.
};

/// A run's figures, and its inputs as they took effect. Its size does not depend on the number of tasks.
struct Summary {
  std::string workload{};
  std::string workload_digest{};
  std::string platform{};
  std::string platform_digest{};
  std::string scheduler{}; ///< Empty for a program, which has none.
  std::vector<std::string> settings{};
  std::optional<std::uint64_t> seed{};
  Overheads overheads{};
  std::vector<ModelMean> models{};

  double makespan_s = 0;
  std::optional<double> real_span_s{};
  double area_bound_s = 0;          ///< All the work, spread perfectly over the workers.
  double critical_path_bound_s = 0; ///< The longest chain, each task on its fastest worker, with free copies.
  double first_calls_s = 0;         ///< The most that one worker spent in them.
  std::size_t tasks = 0;
  std::size_t extrapolated_tasks = 0;
  std::size_t transfers = 0; ///< Hops that ended within the makespan.
  std::uint64_t bytes_moved = 0;
  std::uint64_t pageable_bytes = 0;
  double flops = 0; ///< 0 unless known for every task.

  std::vector<WorkerUse> workers{};
  std::vector<KernelUse> kernels{}; ///< Longest first.
  std::vector<LinkUse> links{};     ///< Those that were used; likewise the paths.
  std::vector<PathUse> paths{};
  std::vector<NodeUse> nodes{};

  /// Of a program: its critical path by kind of work, and by operator, longest first.
  std::vector<TimeShare> critical_path{};
  std::vector<TimeShare> operators{};
  std::optional<std::size_t> straggler{}; ///< The rank that the others wait for longest in collectives.
  double straggled_s = 0;
  /// Of a trace: how many of its records were dropped or guessed, by cause.
  std::map<std::string, std::size_t> counts{};

  std::string bound{};              ///< A sentence on what bounds the run.
  std::vector<std::string> notes{}; ///< The defaults and assumptions that the answer rests on.
  Warnings warnings{};              ///< Reasons to doubt it.
  /// What only this runtime knows to be worth trying; --explain adds the links, kernels and memories.
  std::vector<Improvement> advice{};
  bool can_use_more_gpus = false;

  double lower_bound_s() const { return std::max(area_bound_s, critical_path_bound_s); }
};

} // namespace nodetwin

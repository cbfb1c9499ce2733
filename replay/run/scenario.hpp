#pragma once

#include "simplatform/base/names.hpp"
#include "simplatform/edit/edit.hpp"

namespace nodetwin {

enum class Durations { Recorded, Model };

/// What the settings of a program ask for.
struct ProgramOptions {
  std::optional<MemoryKind> buffers{};
  std::optional<bool> pageable_is_warm{};
  bool uses_graphs = false;
  bool drops_profiler = false;
  double host_speed = 1;
  std::optional<std::size_t> ranks{};

  /// The kind that a RAM buffer of the program has in this run.
  MemoryKind memory_of(MemoryKind stated) const;
};

struct ReplayOptions {
  /// A policy's name or a shared object's path. Empty: "recorded" for a trace with recorded durations, else the
  /// default.
  std::string scheduler{};
  /// Default: as many as a trace used, else all the cores but one for each device.
  std::optional<std::size_t> cpus{};
  /// Default: Recorded for a trace. Other workloads have no recorded durations.
  std::optional<Durations> durations{};
  /// Draws each duration and each link's bandwidth from its recorded spread.
  std::optional<std::uint64_t> seed{};
  std::vector<SpeedUp> speed_ups{};
  ProgramOptions program{};
  bool record = false;   ///< Keep the timeline.
  bool is_probe = false; ///< Only the makespan is wanted.
};

/// Everything but the workload that decides a run.
struct Scenario {
  Platform platform{};
  KernelModels kernels{};
  ReplayOptions options{};
  std::vector<Setting> settings{};
};

/// A live program's kernels are not known until it runs.
enum class WorkloadKind { TaskGraph, Program, LiveProgram };

/// Carries out the scenario's settings, for a workload with these kernels. With a seed, it also draws the bandwidths.
void apply_settings(Scenario& scenario, WorkloadKind kind, const Names& kernels, Warnings& warnings);

/// The product of the factors that match.
double speed_up_of(const std::vector<SpeedUp>& speed_ups, std::string_view kernel, const std::string& worker);

} // namespace nodetwin

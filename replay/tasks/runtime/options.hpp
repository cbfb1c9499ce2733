#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nodetwin {

/// Divides the durations of matching kernels on matching workers, whatever their source. Both take wildcards.
struct SpeedUp {
  std::string kernel = "*";
  std::string worker = "*";
  double factor = 1;
};

enum class Durations { Recorded, Model };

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
  bool record = false; ///< Keep every transfer and memory change.
};

} // namespace nodetwin

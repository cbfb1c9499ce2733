#pragma once

#include "simplatform/model/platform.hpp"

/// What was observed on a machine: the content of measurements.json, and the fit's only input.
namespace nodetwin {

/// A robust summary of repeated timings.
struct Timing {
  double median_s = 0;
  double p10_s = 0;
  double p90_s = 0;
  std::uint64_t samples = 0;

  /// The width of the middle 80%, relative to the median.
  double spread() const { return median_s > 0 ? (p90_s - p10_s) / median_s : 0; }
};

struct Copy {
  std::string src{};
  std::string dst{};
  std::uint64_t bytes = 0;
  MemoryKind memory = MemoryKind::Pinned; ///< Of the end that is in RAM.
  std::uint32_t stream = 0;               ///< Copies on one stream run in order.
};

/// Copies issued together, in order, and the time from the first issue to the end of each.
struct Experiment {
  std::string name{};
  std::vector<Copy> copies{};
  std::vector<Timing> ends{};
};

struct MeasuredNode {
  std::string name{};
  std::string model{};
  std::uint64_t memory_bytes = 0;
};

struct Measurements {
  Origin origin = Origin::Measured;
  std::vector<MeasuredNode> nodes{};
  std::vector<Experiment> experiments{};
  std::vector<Experiment> trials{}; ///< Never seen by the fit.
};

} // namespace nodetwin

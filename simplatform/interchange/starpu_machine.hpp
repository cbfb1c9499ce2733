#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// One host's files in StarPU's bus/ folder. The XML, or else both matrices, are enough.
struct StarpuBusFiles {
  std::optional<Text> xml{};
  std::optional<Text> config{};
  std::optional<Text> bandwidth{};
  std::optional<Text> latency{};
  std::optional<Text> affinity{};
};

/// The machine as StarPU simulates it. The XML's links and routes are kept; the matrices give finer latencies, and
/// what the XML lacks.
Calibration read_starpu_machine(const StarpuBusFiles& files, Warnings& warnings);

} // namespace nodetwin

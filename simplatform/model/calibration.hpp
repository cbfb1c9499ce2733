#pragma once

#include "simplatform/model/kernels.hpp"
#include "simplatform/model/matrices.hpp"
#include "simplatform/model/measurements.hpp"
#include "simplatform/model/platform.hpp"

#include <filesystem>

namespace nodetwin {

/// Everything in a platform folder.
struct Calibration {
  Platform platform{};
  Matrices matrices{};
  std::vector<Affinity> affinity{};
  std::optional<Measurements> measurements{};
  std::string topology_xml{}; ///< hwloc's export; empty if there is none.
  KernelModels kernels{};
  std::filesystem::path source{}; ///< The folder or bare XML file that it was loaded from.
};

} // namespace nodetwin

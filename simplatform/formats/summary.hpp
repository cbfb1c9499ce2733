#pragma once

#include "simplatform/base/json.hpp"
#include "simplatform/model/calibration.hpp"

/// What both programs print about a platform.
namespace nodetwin {

/// Both matrices as tables; empty if they hold no figure.
std::string matrices_text(const Matrices& matrices);

/// `name`, `description`, `nodes`, `workers`, `paths` and `affinity`. The paths are those that simulation follows.
Json platform_json(const Calibration& calibration);

/// A line on the cluster; empty for one machine.
std::string cluster_text(const Platform& platform);

} // namespace nodetwin

#pragma once

#include "replay/run/summary.hpp"
#include "simplatform/base/json.hpp"

namespace nodetwin {

/// The few figures by which runs are compared, and what they rest on.
Json headline_json(const Summary& summary);

} // namespace nodetwin

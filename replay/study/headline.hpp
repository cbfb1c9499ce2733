#pragma once

#include "replay/tasks/runtime/schedule.hpp"
#include "simplatform/base/json.hpp"

namespace nodetwin {

/// The few figures by which runs are compared.
Json headline_json(const Schedule& schedule);

} // namespace nodetwin

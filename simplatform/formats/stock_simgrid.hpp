#pragma once

#include "simplatform/base/text.hpp"

namespace nodetwin {

/// What stock SimGrid would refuse in a platform file that our more forgiving reader has accepted.
Warnings stock_simgrid_problems(const Text& text);

} // namespace nodetwin

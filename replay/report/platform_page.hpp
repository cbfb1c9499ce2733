#pragma once

#include "replay/study/validation.hpp"

#include <ostream>

namespace nodetwin {

/// The page of `show --report`. `cases` may be empty.
void write_platform_page(std::ostream& out, const Calibration& calibration, const std::vector<ValidationCase>& cases);

} // namespace nodetwin

#pragma once

#include <vector>

namespace nodetwin {

/// The value below which `part` (0 to 1) of the values lie, interpolated. There must be at least one.
double quantile(std::vector<double> values, double part);

/// Rounds to this many significant digits, so that files show no more than was measured.
double significant(double value, int digits);

} // namespace nodetwin

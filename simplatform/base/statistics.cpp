#include "simplatform/base/statistics.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace nodetwin {

double quantile(std::vector<double> values, double part) {
  std::ranges::sort(values);
  const double rank = part * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(values.at(below), values.at(std::min(below + 1, values.size() - 1)), rank - std::floor(rank));
}

double significant(double value, int digits) {
  return to_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

} // namespace nodetwin

#pragma once

#include <boost/math/statistics/univariate_statistics.hpp>

#include "simplatform/base/statistics.hpp"
#include <algorithm>
#include <vector>

namespace nodetwin {

/// 0 for no values.
inline double median_of(std::vector<double> values) {
  return values.empty() ? 0 : quantile(std::move(values), 0.5);
}

/// Drops the timings more than ten times off their median: a stall of the machine, not a property of what was timed.
/// A lesser tail stays, because a run's length depends on the mean.
inline std::vector<double> without_outliers(std::vector<double> values) {
  const double median = median_of(values);
  std::erase_if(values, [&](double value) { return value > 10 * median || value < median / 10; });
  return values;
}

/// 0 for no values.
inline double robust_mean(const std::vector<double>& values) {
  const std::vector<double> kept = without_outliers(values);
  return kept.empty() ? 0 : boost::math::statistics::mean(kept);
}

} // namespace nodetwin

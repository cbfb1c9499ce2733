#pragma once

#include <boost/random/normal_distribution.hpp>

#include <cmath>
#include <cstdint>
#include <random>

namespace nodetwin {

/// Standard normal variates. Boost's distribution gives the same ones with every standard library.
class NormalDraws {
public:
  explicit NormalDraws(std::uint64_t seed) : engine_(seed) {}
  double operator()() { return normal_(engine_); }

private:
  std::mt19937_64 engine_;
  boost::random::normal_distribution<double> normal_;
};

/// Turns a normal variate into a positive factor with mean 1 and this standard deviation.
inline double lognormal_factor(double deviation, double normal) {
  const double variance = std::log1p(deviation * deviation);
  return std::exp(std::sqrt(variance) * normal - variance / 2);
}

} // namespace nodetwin

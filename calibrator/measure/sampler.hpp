#pragma once

#include "simplatform/model/measurements.hpp"

#include <functional>

/// Repeats timed actions until their medians can be trusted. It sees only numbers.
namespace nodetwin {

/// Runs something once. Gives its duration, then any other times within it, always as many.
using Probe = std::function<std::vector<double>()>;
/// Told what is being measured and which part of it, 0 to 1, is done.
using Progress = std::function<void(std::string_view stage, double done)>;

struct StoppingRule {
  std::size_t min_rounds = 0;
  std::size_t max_rounds = 0;
  double precision = 0; ///< Wanted of a median, relative to it.
  double budget_s = 0;  ///< Past this much measured time, no round but the first min_rounds is begun.
};

/// The median is smoothed, as the mean of the middle half. A bus that flips between two speeds would otherwise give
/// one experiment the first speed and its neighbour the second.
Timing summarise(const std::vector<double>& samples);

/// Half the width of the median's 95% confidence interval, relative to the median, whatever the distribution.
double median_uncertainty(const std::vector<double>& samples);

/// Visits every probe once per round, in a new order each time, and stops them all together: a drift of the machine
/// then weighs on all alike. The first round only warms up. A run with a negative time or no duration is dropped;
/// a probe that gives nothing else is a MachineError.
std::vector<std::vector<Timing>> sample(const std::vector<Probe>& probes, const StoppingRule& rule,
                                        const std::function<void(double done)>& progress = {});

} // namespace nodetwin

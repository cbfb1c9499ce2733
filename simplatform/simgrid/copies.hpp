#pragma once

#include "simplatform/model/measurements.hpp"
#include "simplatform/model/platform.hpp"

namespace nodetwin {

/// A copy starts when it has its turn: after the one before it on its stream and in its queue.
struct CopyTimes {
  double start_s = 0;
  double end_s = 0;
};

/// Has SimGrid time `copies`, issued in the order given: all at time 0, or each at its time in `issues_s`.
/// Runs in a child process, since SimGrid allows one simulation in each: it may be called any number of times.
std::vector<CopyTimes> simulate_copies(const Platform& platform, const std::vector<Copy>& copies,
                                       const std::vector<double>& issues_s = {});

/// The same, for copies that a program waits for one by one.
std::vector<CopyTimes> simulate_waited_copies(const Platform& platform, const std::vector<Copy>& copies);

} // namespace nodetwin

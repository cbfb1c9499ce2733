#pragma once

#include "simplatform/model/measurements.hpp"

namespace nodetwin {

/// Runs the steady experiments on a platform that was fitted to them, and describes each total or rate that it misses
/// by more than the fit's tolerance. Experiments of one name share a note, which gives the worst of them.
Warnings describe_losses(const Platform& platform, const Measurements& measurements);

} // namespace nodetwin

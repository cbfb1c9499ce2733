#pragma once

#include "calibrator/machine/machine.hpp"

namespace nodetwin {

/// Times the host's calls on a device, and how it runs queued kernels. All is unknown for a device without a Launcher.
CallCosts measure_calls(Machine& machine, Device& device);

} // namespace nodetwin

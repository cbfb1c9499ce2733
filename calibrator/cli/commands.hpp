#pragma once

#include "simplatform/program/command.hpp"

namespace nodetwin {

std::unique_ptr<Command> make_measure_command();
std::unique_ptr<Command> make_pingpong_command();
std::unique_ptr<Command> make_kernels_command();

std::unique_ptr<Command> make_record_command();

/// Returns the exit code.
int run_calibrator(int argc, const char* const* argv);

} // namespace nodetwin

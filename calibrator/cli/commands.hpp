#pragma once

#include "simplatform/program/command.hpp"

namespace nodetwin {

std::unique_ptr<Command> make_measure_command();
std::unique_ptr<Command> make_pingpong_command();
std::unique_ptr<Command> make_kernels_command();

} // namespace nodetwin

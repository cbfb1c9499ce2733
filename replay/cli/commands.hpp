#pragma once

#include "simplatform/program/command.hpp"

namespace nodetwin {

std::unique_ptr<Command> make_show_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_validate_command();
std::unique_ptr<Command> make_transfer_command();
std::unique_ptr<Command> make_pingpong_command();
std::unique_ptr<Command> make_replay_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_sweep_command();
std::unique_ptr<Command> make_learn_command();
std::unique_ptr<Command> make_compose_command();
std::unique_ptr<Command> make_collective_command();
std::unique_ptr<Command> make_import_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_calibrate_command();

} // namespace nodetwin

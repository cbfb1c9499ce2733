#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

/// The built-in policies; registry.cpp gives each its name.
namespace nodetwin {

std::unique_ptr<Scheduler> make_eager(MachineState& machine);
std::unique_ptr<Scheduler> make_prio(MachineState& machine);
std::unique_ptr<Scheduler> make_random(MachineState& machine);
std::unique_ptr<Scheduler> make_lws(MachineState& machine);
std::unique_ptr<Scheduler> make_dm(MachineState& machine);
std::unique_ptr<Scheduler> make_dmda(MachineState& machine);
std::unique_ptr<Scheduler> make_dmdar(MachineState& machine);
std::unique_ptr<Scheduler> make_dmdas(MachineState& machine);
std::unique_ptr<Scheduler> make_heft(MachineState& machine);
std::unique_ptr<Scheduler> make_given(MachineState& machine);
std::unique_ptr<Scheduler> make_twin(MachineState& machine);

} // namespace nodetwin

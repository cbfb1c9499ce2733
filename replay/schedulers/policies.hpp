#pragma once

#include "replay/schedulers/scheduler.hpp"

/// The built-in policies; registry.cpp gives each its name.
namespace nodetwin {

std::unique_ptr<Scheduler> make_eager(Machine& machine);
std::unique_ptr<Scheduler> make_prio(Machine& machine);
std::unique_ptr<Scheduler> make_random(Machine& machine);
std::unique_ptr<Scheduler> make_lws(Machine& machine);
std::unique_ptr<Scheduler> make_dm(Machine& machine);
std::unique_ptr<Scheduler> make_dmda(Machine& machine);
std::unique_ptr<Scheduler> make_dmdar(Machine& machine);
std::unique_ptr<Scheduler> make_dmdas(Machine& machine);
std::unique_ptr<Scheduler> make_heft(Machine& machine);
std::unique_ptr<Scheduler> make_given(Machine& machine);
std::unique_ptr<Scheduler> make_twin(Machine& machine);

} // namespace nodetwin

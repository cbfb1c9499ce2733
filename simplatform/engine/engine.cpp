#include "simplatform/engine/engine.hpp"

#include <fmt/core.h>

#include <cmath>

namespace nodetwin {

Engine::Engine(const Platform& platform) : paths_(platform), flows_(paths_), copies_(paths_, *this) {}

void Engine::run() {
  while (step()) {
  }
  if (copies_.under_way() > 0)
    throw MachineError(fmt::format("the simulation ended with {} copies unfinished", copies_.under_way()));
}

void Engine::run_until(double time_s) {
  while (step(time_s)) {
  }
  loop_.advance_to(time_s);
}

bool Engine::step(double limit_s) {
  // The links are shared anew only once all that happens at this instant has happened.
  const double timer_s = loop_.next_s();
  const double flow_end_s = timer_s <= now() ? HUGE_VAL : flows_.next_end_s(now());
  const double next_s = std::min(timer_s, flow_end_s);
  if (next_s > limit_s || std::isinf(next_s))
    return false;
  if (timer_s < flow_end_s) {
    loop_.ring_next();
    return true;
  }
  loop_.advance_to(flow_end_s);
  flows_.take_ended(arrived_);
  for (const CopyId copy : arrived_)
    copies_.bytes_arrived(copy);
  return true;
}

} // namespace nodetwin

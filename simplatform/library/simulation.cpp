#include "simplatform/engine/engine.hpp"
#include "simplatform/library/state.hpp"
#include <utility>

namespace nodetwin {

struct AsyncCopy::State {

  std::optional<CopyTimes> times{};
  std::vector<std::function<void()>> callbacks{};

  const CopyTimes& ended() const {
    if (!times)
      throw InputError("this copy has not ended yet; wait() for it first");
    return *times;
  }
};

struct Simulation::State {
  explicit State(const Platform& platform) : engine(platform) {}
  Engine engine;
};

bool AsyncCopy::test() const {
  return state_->times.has_value();
}

const AsyncCopy& AsyncCopy::wait() const {
  if (!simulation_.state_->engine.run_until_true([this] { return test(); }))
    throw MachineError("the simulation ended with this copy unfinished");
  return *this;
}

bool AsyncCopy::wait_for(double timeout_s) const {
  Engine& engine = simulation_.state_->engine;
  const double limit_s = engine.now() + timeout_s;
  while (!test() && engine.step(limit_s)) {
  }
  if (!test())
    engine.run_until(limit_s);
  return test();
}

const AsyncCopy& AsyncCopy::on_completion(std::function<void()> callback) const {
  if (test())
    callback();
  else
    state_->callbacks.push_back(std::move(callback));
  return *this;
}

double AsyncCopy::get_start_time() const {
  return state_->ended().start_s;
}

double AsyncCopy::get_finish_time() const {
  return state_->ended().end_s;
}

Simulation::Simulation(const Machine& machine)
    : state_(std::make_shared<State>(machine.state_->calibration.platform)) {}

double Simulation::get_clock() const {
  return state_->engine.now();
}

AsyncCopy Simulation::copy_async(const TransferRequest& transfer, const std::string& memory) {
  const Paths& paths = state_->engine.paths();
  const CopyRequest request{paths.node(transfer.src), paths.node(transfer.dst), transfer.bytes,
                            parse_memory_kind(memory)};

  const auto copy = std::make_shared<AsyncCopy::State>();
  state_->engine.copy(request, [copy](const CopyTimes& times) {
    copy->times = times;
    for (const std::function<void()>& callback : std::exchange(copy->callbacks, {}))
      callback();
  });
  return {*this, copy};
}

std::function<void()> Simulation::at(double time_s, std::function<void()> action) {
  const TimerId timer = state_->engine.at(time_s, std::move(action));
  return [weak = std::weak_ptr(state_), timer] {
    if (const std::shared_ptr<State> state = weak.lock())
      state->engine.cancel(timer);
  };
}

void Simulation::run() {
  state_->engine.run();
}

void Simulation::run_until(double time_s) {
  state_->engine.run_until(time_s);
}

bool Simulation::run_until(const std::function<bool()>& condition) {
  return state_->engine.run_until_true(condition);
}

} // namespace nodetwin

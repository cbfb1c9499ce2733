#include "calibrator/cli/commands.hpp"
#include "calibrator/cli/options.hpp"
#include "calibrator/measure/pingpong.hpp"
#include "simplatform/program/pingpong.hpp"

namespace nodetwin {
namespace {

class RealPingPongCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    game_.declare(arguments);
    devices_.declare(arguments);
    arguments.flag("--no-peer", no_peer_, "Stage copies between devices through RAM");
  }

  ExitCode run() override {
    const Copy there = game_.there();
    const std::uint64_t iterations = game_.iterations();
    Machine machine = devices_.discover();
    warn(machine.provenance().warnings);
    Warnings warnings;
    const double total_s = measure_pingpong(machine, there, iterations, !no_peer_, warnings);
    warn(warnings);
    game_.print(total_s);
    return ExitCode::Done;
  }

private:
  PingPong game_;
  DeviceOptions devices_;
  bool no_peer_ = false;
};

} // namespace

std::unique_ptr<Command> make_pingpong_command() {
  return std::make_unique<RealPingPongCommand>();
}
} // namespace nodetwin

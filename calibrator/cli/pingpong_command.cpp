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
    game_.print(measure_pingpong(machine, there, iterations, !no_peer_));
    return ExitCode::Done;
  }

private:
  PingPong game_;
  DeviceOptions devices_;
  bool no_peer_ = false;
};

const bool real_pingpong_registered =
    register_command<RealPingPongCommand>({10, "pingpong", "Bounce a buffer between two memory nodes, for real",
                                           "nodetwin-calibrate pingpong RAM CUDA0 --size 32MiB --iterations 100"});

} // namespace
} // namespace nodetwin

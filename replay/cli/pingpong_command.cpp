#include "simplatform/engine/copy_list.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/program/pingpong.hpp"

namespace nodetwin {
namespace {

class PingPongCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORM", platform_, "A platform's folder, XML file or name");
    game_.declare(arguments);
  }

  ExitCode run() override {
    const Copy there = game_.there();
    const auto iterations = static_cast<double>(game_.iterations());
    Warnings warnings;
    const Calibration calibration = load_calibration(platform_, warnings);
    warn(warnings);
    // Every round trip finds the machine idle, so they all take as long as the first.
    const std::vector<CopyTimes> trip =
        simulate_waited_copies(calibration.platform, {there, {there.dst, there.src, there.bytes}});
    game_.print(iterations * trip.back().end_s);
    return ExitCode::Done;
  }

private:
  std::string platform_;
  PingPong game_;
};

const bool pingpong_registered =
    register_command<PingPongCommand>({45, "pingpong", "Simulate a buffer that bounces between two memory nodes",
                                       "nodetwin pingpong h100 RAM CUDA0 --size 32MiB"});

} // namespace
} // namespace nodetwin

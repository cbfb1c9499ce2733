#include "replay/cli/commands.hpp"
#include "replay/cli/run_options.hpp"
#include "simplatform/engine/copy_list.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/program/pingpong.hpp"

namespace nodetwin {
namespace {

class PingPongCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.platform(platform_);
    game_.declare(arguments);
  }

  ExitCode run() override {
    const Copy there = game_.there();
    const auto iterations = static_cast<double>(game_.iterations());
    const Calibration calibration = load_edited(platform_);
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

} // namespace

std::unique_ptr<Command> make_pingpong_command() {
  return std::make_unique<PingPongCommand>();
}
} // namespace nodetwin

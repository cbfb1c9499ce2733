#include "replay/cli/commands.hpp"

namespace nodetwin {
namespace {

class CalibrateCommand final : public Command {
public:
  void declare(Arguments& arguments) override { arguments.ignore_the_rest(); }
  ExitCode run() override {
    throw NotCalibratedError("simulation never measures. On the real machine, run: nodetwin-calibrate -o DIR");
  }
};

} // namespace

std::unique_ptr<Command> make_calibrate_command() {
  return std::make_unique<CalibrateCommand>();
}
} // namespace nodetwin

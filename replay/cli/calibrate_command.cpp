#include "simplatform/program/command.hpp"

namespace nodetwin {
namespace {

class CalibrateCommand final : public Command {
public:
  void declare(Arguments& arguments) override { arguments.ignore_the_rest(); }
  ExitCode run() override {
    throw NotCalibratedError("simulation never measures. On the real machine, run: nodetwin-calibrate -o DIR");
  }
};

const bool calibrate_registered = register_command<CalibrateCommand>(
    {200, "calibrate", "Refused: only nodetwin-calibrate measures, on the real machine",
     "nodetwin-calibrate -o mybox"});

} // namespace
} // namespace nodetwin

#include "calibrator/cli/commands.hpp"
#include "simplatform/program/child.hpp"

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (std::getenv(nodetwin::simulation_variable) == nullptr)
    return nodetwin::run_calibrator(argc, argv);
  std::fputs(
      "error: this runs under 'nodetwin run', and simulation never measures. Run it by itself, on the real machine\n",
      stderr);
  return static_cast<int>(nodetwin::ExitCode::NotCalibrated);
}

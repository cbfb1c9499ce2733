#include "calibrator/cli/commands.hpp"

/// The calibrator without its refusal to run in a simulation. It is never installed.
int main(int argc, char** argv) {
  return nodetwin::run_calibrator(argc, argv);
}

#include "simplatform/program/command.hpp"

int main(int argc, char** argv) {
  return nodetwin::run_program("nodetwin", "Simulate a calibrated CPU+GPU machine with SimGrid. Never measures.", argc,
                               argv);
}

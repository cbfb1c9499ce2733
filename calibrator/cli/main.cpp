#include "simplatform/program/command.hpp"

int main(int argc, char** argv) {
  return nodetwin::run_program("nodetwin-calibrate",
                               "Measure this machine once, and write a platform that nodetwin simulates anywhere.",
                               argc, argv);
}

#pragma once

#include "simplatform/formats/folder.hpp"
#include "tests/support/support.hpp"

namespace nodetwin::testing {

/// A scratch folder in which calibrators write the platform "p".
struct Calibrated {
  Scratch scratch;

  Outcome run(const std::string& command) const { return scratch.run(command); }
  std::string file(const std::string& name) const { return scratch.read("p/" + name); }
  Calibration load() const {
    Warnings warnings;
    return load_calibration(scratch / "p", warnings);
  }
};

} // namespace nodetwin::testing

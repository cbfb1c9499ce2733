#pragma once

#include "simplatform/formats/folder.hpp"
#include "tests/support/support.hpp"

namespace nodetwin::testing {

/// A scratch folder in which calibrators write the platform "p".
struct Calibrated {
  Scratch scratch;

  Outcome run(const std::string& command) const { return shell("cd '" + scratch.path().string() + "'\n" + command); }
  std::string file(const std::string& name) const { return read_text(scratch / ("p/" + name)).content; }
  Calibration load() const {
    Warnings warnings;
    return load_calibration(scratch / "p", warnings);
  }
};

} // namespace nodetwin::testing

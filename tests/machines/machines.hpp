#pragma once

#include "tests/support/samples.hpp"

namespace nodetwin::testing {

/// A scratch folder with the fixtures, in which commands write the platform "p".
struct Machines : Scratch {
  Machines() { run("cp '" + (source_dir() / "tests/machines/fixtures").string() + "'/* ."); }

  Json make(const std::string& command) const { return run("rm -rf p; nodetwin " + command + " -o p --json").json(); }
  /// Of the first of these copies, which all have 10 GB.
  double rate_GBps(const std::string& copies) const {
    return 10 / run("nodetwin transfer p --json $(printf '%s:10GB ' " + copies + ")")
                    .json()["transfers"][0]["end_s"]
                    .get<double>();
  }
  Json collective(const std::string& arguments) const {
    return run("nodetwin collective p --json " + arguments).json()["collectives"][0];
  }
  Json replay(const std::string& arguments) const { return run("nodetwin replay p --json " + arguments).json(); }
};

} // namespace nodetwin::testing

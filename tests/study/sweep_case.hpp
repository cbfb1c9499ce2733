#pragma once

#include "tests/support/round_case.hpp"

namespace nodetwin::testing {

/// A sweep of 2 x 2 x 5 x 5 x 2 = 200 points.
struct SweepCase : RoundCase {
  SweepCase() : RoundCase(round_platform(4, 2, 1.5e9)) {
    write("small.xml", write_platform_xml(round_platform(2, 1)));
    write_graph("a.json", 60);
    write_graph("b.json", 90);
  }

  const std::string sweep = "nodetwin sweep m.xml,small.xml a.json b.json --scheduler eager,random,lws,dmda,dmdas "
                            "--set 'RAM-*.bandwidth=0.25x,0.5x,0.75x,1x,2x' --set k0.speed=1x,2x --json ";
};

} // namespace nodetwin::testing

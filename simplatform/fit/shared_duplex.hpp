#pragma once

#include "simplatform/fit/contests.hpp"
#include "simplatform/fit/sharing.hpp"

namespace nodetwin {

/// No one link explains uploads and downloads that together move less than one of the two ways does alone. For a
/// steady contest of that kind, each way gets a bottleneck that narrows while the other is busy, but never below what
/// one device gets both ways. Does nothing for any other traffic.
void add_shared_duplex(std::vector<Bottleneck>& bottlenecks, const Contest& contest, const PathTable& paths);

} // namespace nodetwin

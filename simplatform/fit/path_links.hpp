#pragma once

#include "simplatform/model/measurements.hpp"
#include <map>

/// The first half of the fit: what each path does when no other path is busy, but perhaps its opposite.
namespace nodetwin {

/// The names of a path's source and destination.
using PathEnds = std::pair<std::string, std::string>;
using PathLinks = std::map<PathEnds, Link>;

/// One link for each path that was measured, and estimated ones so that every device reaches RAM and back.
PathLinks fit_path_links(const Measurements& measurements);

/// The time of a lone copy on a route whose figures are all this link's.
double lone_seconds(const Link& link, const Copy& copy);

/// The mean rate of one copy of an experiment. Where only a total is known, an even part of it.
double observed_Bps(const Experiment& experiment, std::size_t copy);

/// True for two copies in opposite directions on two streams.
bool is_two_way(const Experiment& experiment);

/// The CUDA name of a GPU that OpenCL shows a second time; any other name unchanged.
std::string physical_node(const Measurements& measurements, const std::string& name);

} // namespace nodetwin

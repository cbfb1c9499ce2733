#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/measurements.hpp"

namespace nodetwin {

/// Throws an InputError for a damaged file or a newer format.
Measurements read_measurements_json(const Text& text);

/// One line for each node, experiment and trial.
std::string write_measurements_json(const Measurements& measurements);

} // namespace nodetwin

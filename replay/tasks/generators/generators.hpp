#pragma once

#include "replay/tasks/graph/workload.hpp"

namespace nodetwin {

/// Whether the text starts with a generator's name.
bool names_generator(std::string_view text);
/// "cholesky, lu, ..."
std::string generator_names();

/// Makes the workload of "NAME:KEY=VALUE,...". Throws InputError.
Workload generate(const std::string& text);

} // namespace nodetwin

#pragma once

#include <functional>
#include <string>

namespace nodetwin {

/// Runs `work` in a child process and returns its result. An Error thrown there is thrown again here, with its
/// code; a child that dies is a MachineError.
std::string run_isolated(const std::function<std::string()>& work);

} // namespace nodetwin

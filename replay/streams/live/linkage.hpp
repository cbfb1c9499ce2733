#pragma once

#include <filesystem>
#include <optional>

namespace nodetwin {

/// The name of the CUDA runtime library that a program needs, such as libcudart.so.13; nothing for a script or a
/// program that names none. Throws an InputError, with the remedy, for one that the stand-in cannot serve.
std::optional<std::string> cuda_runtime_of(const std::filesystem::path& program);

} // namespace nodetwin

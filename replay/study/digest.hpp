#pragma once

#include "simplatform/model/kernels.hpp"

#include <filesystem>

/// Short texts that change when an input does. CRC-64/XZ, so the same on every machine.
namespace nodetwin {

std::string text_digest(std::string_view text);

/// Of what simulation reads.
std::string platform_digest(const Platform& platform, const KernelModels& kernels);

/// Empty for anything but a regular file.
std::string file_digest(const std::filesystem::path& file);

} // namespace nodetwin

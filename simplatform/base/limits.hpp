#pragma once

#include <cstddef>

/// An input past one of these is refused at once.
namespace nodetwin::limits {

inline constexpr std::size_t workers = 4096;
inline constexpr std::size_t memory_nodes = 256;
inline constexpr std::size_t cluster_gpus = 32768;
inline constexpr std::size_t tasks = 50'000'000;
inline constexpr double seconds = 1e12;
inline constexpr std::size_t nesting = 64;
/// In one object of a JSON file that is read whole, which takes a time quadratic in its keys.
inline constexpr std::size_t json_keys = 8192;
inline constexpr std::size_t platform_file_bytes = std::size_t{256} << 20U;

} // namespace nodetwin::limits

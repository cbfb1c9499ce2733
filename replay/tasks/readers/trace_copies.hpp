#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace nodetwin {

/// A copy between two of StarPU's memory nodes, from its request to when the driver saw it end.
struct TraceCopy {
  std::uint32_t src = 0;
  std::uint32_t dst = 0;
  std::uint64_t bytes = 0;
  double start_s = 0;
  double end_s = 0;
};

/// The copies of StarPU's paje.trace that had the machine to themselves. Every other line is passed over, and so is a
/// copy without an end. Throws an InputError for a file of another kind.
std::vector<TraceCopy> read_lone_copies(const std::filesystem::path& file);

} // namespace nodetwin

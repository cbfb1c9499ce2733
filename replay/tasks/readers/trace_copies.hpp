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

struct TraceCopies {
  std::vector<TraceCopy> lone{}; ///< Those that had the machine to themselves.
  bool has_evictions = false;
};

/// From StarPU's paje.trace. A copy without an end is passed over. Throws an InputError for a file of another kind.
TraceCopies read_paje_copies(const std::filesystem::path& file);

} // namespace nodetwin

#pragma once

#include "simplatform/base/error.hpp"

#include <array>
#include <cstdint>
#include <optional>

namespace nodetwin {

enum class CollectiveKind : std::uint8_t {
  AllReduce,
  AllGather,
  ReduceScatter,
  Broadcast,
  Reduce,
  AllToAll,
  SendReceive
};
inline constexpr std::array<std::string_view, 7> collective_names{
    "all-reduce", "all-gather", "reduce-scatter", "broadcast", "reduce", "all-to-all", "send-receive"};

inline std::string_view to_string(CollectiveKind kind) {
  return collective_names.at(static_cast<std::size_t>(kind));
}
/// The kind that a name such as "ncclKernel_AllReduce_RING" or "all_gather_perf" mentions.
std::optional<CollectiveKind> collective_named(std::string_view name);
/// Takes one of the names, with or without its hyphens.
CollectiveKind parse_collective_kind(std::string_view text, const Location& where);

/// What nccl-tests multiplies the algorithm's bandwidth by, to give the bus's.
double bus_factor(CollectiveKind kind, std::size_t ranks);

struct Collective {
  CollectiveKind kind = CollectiveKind::AllReduce;
  std::uint64_t bytes = 0;           ///< As nccl-tests counts them: a gather's are those of the whole array.
  std::vector<std::uint32_t> gpus{}; ///< Rising numbers, machine by machine.
};

/// A figure for each of several sizes of one collective.
struct CollectiveSeries {
  CollectiveKind kind = CollectiveKind::AllReduce;
  std::size_t ranks = 0;
  std::size_t machines = 1;
  std::vector<std::pair<std::uint64_t, double>> points{}; ///< By rising size.

  /// The first GPUs of each machine, on machines of `gpus_each`.
  Collective at(std::uint64_t bytes, std::size_t gpus_each) const;
  bool is_like(const CollectiveSeries& other) const {
    return kind == other.kind && ranks == other.ranks && machines == other.machines;
  }
};

} // namespace nodetwin

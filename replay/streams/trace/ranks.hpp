#pragma once

#include "replay/streams/trace/program.hpp"

namespace nodetwin {

/// The same collective, as the ranks that were traced saw it.
struct MatchedCollective {
  std::optional<CollectiveKind> kind{};
  std::optional<std::uint64_t> bytes{};               ///< As nccl-tests counts them.
  std::vector<std::uint32_t> ranks{};                 ///< Of its whole group, traced or not.
  std::vector<std::pair<std::size_t, OpIndex>> ops{}; ///< By program.
};

/// The traced processes of one job.
struct Job {
  std::string source{};
  std::string digest{};
  NameIndex names{};
  std::vector<Program> programs{}; ///< By rank.
  std::vector<double> starts_s{};  ///< Of each, after the first to start.
  std::size_t world_size = 1;
  std::vector<MatchedCollective> collectives{};
  double span_s = 0;

  std::uint32_t rank_of(std::size_t program) const {
    return programs[program].rank.value_or(static_cast<std::uint32_t>(program));
  }
};

/// Throws an InputError for traces that cannot be of one job.
Job job_of(const std::string& source, std::vector<GpuTrace> traces);

} // namespace nodetwin

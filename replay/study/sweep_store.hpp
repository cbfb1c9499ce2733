#pragma once

#include "replay/study/launcher.hpp"
#include "simplatform/base/jobs.hpp"

#include <fstream>
#include <unordered_map>

namespace nodetwin {

/// By SweepPlan::key().
using SweepResults = std::unordered_map<std::string, JobResult>;

/// A sweep's folder. Each part appends a line of JSON for each point to a file of its own, so the parts need a shared
/// file system and nothing else: no locks, no messages, no waiting.
class SweepStore {
public:
  /// Creates the folder.
  SweepStore(std::filesystem::path folder, const SweepPart& part);

  /// The file that this part appends to, then those of the other parts.
  static std::vector<std::filesystem::path> files(const std::filesystem::path& folder, const SweepPart& part);

  /// What all parts have stored so far. A line that a kill cut short is passed over.
  SweepResults read() const;
  void append(const std::string& key, const JobResult& result);

  /// Marks this part as finished. True if all parts now are.
  bool finish() const;
  /// After finish(): true for exactly one of the parts that ask. Clears the marks for the next launch.
  bool claim_merge() const;

private:
  std::filesystem::path mark(std::size_t rank) const;

  std::filesystem::path folder_;
  SweepPart part_;
  std::filesystem::path file_;
  std::ofstream out_;
};

} // namespace nodetwin

#include "replay/cli/run_options.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

namespace nodetwin {

ReplayOptions parse_run_options(const std::string& scheduler, const std::string& cpus, const std::string& durations,
                                const std::string& seed) {
  ReplayOptions options{.scheduler = scheduler};
  if (!cpus.empty())
    options.cpus = parse_count(cpus, {"--cpus"});
  if (!seed.empty())
    options.seed = parse_count(seed, {"--seed"});
  // Larger numbers are rounded as they are read, and two seeds would become one.
  if (options.seed >= std::uint64_t{1} << 53U)
    throw InputError({"--seed"}, "it must be below 2^53");
  if (equals_ignoring_case(durations, "recorded"))
    options.durations = Durations::Recorded;
  else if (equals_ignoring_case(durations, "model"))
    options.durations = Durations::Model;
  else if (!durations.empty())
    throw InputError({"--durations"}, fmt::format("{} is not recorded or model", quote(durations)));
  return options;
}

std::size_t parse_jobs(const std::string& jobs, std::size_t otherwise) {
  const std::size_t count = jobs.empty() ? otherwise : parse_count(jobs, {"--jobs"});
  if (count == 0)
    throw InputError({"--jobs"}, "it must be at least 1");
  return count;
}

void require_output(const std::string& flag, const std::string& file, const std::vector<std::string>& others) {
  namespace fs = std::filesystem;
  std::error_code failure;
  const auto resolved = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name, failure), failure);
  };
  if (fs::is_directory(file, failure))
    throw InputError({flag}, fmt::format("{} is a folder; a file name is needed", quote(file)));
  if (const fs::path folder = fs::path(file).parent_path(); !folder.empty() && !fs::is_directory(folder, failure))
    throw InputError({flag}, fmt::format("there is no folder {}; create it first", quote(folder.string())));
  if (fs::is_other(file, failure))
    return;
  for (const std::string& other : others)
    if (!other.empty() && resolved(other) == resolved(file))
      throw InputError({flag}, fmt::format("this command already uses {}; give another name", quote(file)));
}

} // namespace nodetwin

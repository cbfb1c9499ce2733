#include "replay/cli/run_options.hpp"
#include "replay/report/sweep_tables.hpp"
#include "replay/study/settings.hpp"
#include "replay/study/sweep_store.hpp"
#include "simplatform/base/output.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/program/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <unistd.h>

namespace nodetwin {
namespace {

/// One line that rewrites itself on a terminal; elsewhere a line every few seconds.
class SweepProgress {
public:
  SweepProgress(const SweepPart& part, std::size_t kept, std::size_t left)
      : prefix_(part.count > 1 ? fmt::format("sweep, part {}/{}", part.rank + 1, part.count) : "sweep"), left_(left),
        rewrites_(part.count == 1 && isatty(STDERR_FILENO) != 0) {
    if (kept > 0)
      fmt::print(stderr, "{}: resuming, {} points kept and {} to run\n", prefix_, kept, left);
  }

  void count(const JobResult& result) {
    ++done_;
    failed_ += result.code != ExitCode::Done ? 1 : 0;
    const double elapsed_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    const bool last = done_ == left_;
    if (!last && elapsed_s < shown_s_ + (rewrites_ ? 0.1 : 5))
      return;
    shown_s_ = elapsed_s;
    const double remaining_s = elapsed_s * static_cast<double>(left_ - done_) / static_cast<double>(done_);
    fmt::print(stderr, "{}{}: {}/{} points, {} failed, {}{}", rewrites_ ? "\r\033[K" : "", prefix_, done_, left_,
               failed_, last ? fmt::format("in {:.1f} s", elapsed_s) : fmt::format("about {:.0f} s left", remaining_s),
               last || !rewrites_ ? "\n" : "");
  }

private:
  std::string prefix_;
  std::size_t left_;
  bool rewrites_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_s_ = 0;
};

class SweepCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORMS", platforms_, "Platforms, separated by commas");
    arguments.positional("WORKLOAD", workloads_, "One or more workloads");
    arguments.option("--scheduler", "A,B", schedulers_, "Schedulers to cross");
    arguments.option("--set", "KEY=A,B", settings_, "Values to cross. " + settings_help());
    arguments.option("--cpus", "A,B", cpus_, "Numbers of cores to cross; 1..8 is a range");
    arguments.option("--seed", "A,B", seeds_, "Seeds to cross; 1..20 is a range");
    arguments.option("--durations", "recorded|model", durations_, "A trace's own times, or the platform's models");
    arguments.option("-o,--output", "DIR", folder_, "Keep each result here, to resume from and to merge the parts");
    arguments.option("-j,--jobs", "N", jobs_, "Simulations at once (default: all cores)");
    arguments.option("--part", "I/N", part_, "Run one part of N (default: told by mpirun, srun or a Slurm array)");
    arguments.option("--top", "N", top_, "Rows of each workload's table");
    arguments.option("--csv", "F.csv", csv_, "Write every point as CSV");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    const SweepPart part = find_sweep_part(part_);
    const std::size_t jobs = parse_jobs(jobs_, part.cores);
    const std::size_t top = parse_count(top_, {"--top"});
    if (part.count > 1 && folder_.empty())
      throw InputError(fmt::format(
          "this sweep runs in {} parts: give -o DIR, a folder that all can write (or --part 1/1 to run it all here)",
          part.count));
    Warnings warnings;
    const SweepPlan plan(parse_axes(), warnings);
    warn(warnings);
    if (!folder_.empty())
      known_ = store_.emplace(folder_, part).read();
    if (!csv_.empty())
      require_output("--csv", csv_, workloads_);

    simulate_share(plan, part, jobs);
    const std::optional<std::vector<JobResult>> results = merge(plan, part);
    if (!results) {
      fmt::print(stderr, "sweep, part {}/{}: done; the last part to end gives the results\n", part.rank + 1,
                 part.count);
      return ExitCode::Done;
    }
    fmt::print("{}", json_ ? to_text(sweep_json(plan, *results)) : sweep_text(plan, *results, top));
    std::fflush(stdout);
    if (!csv_.empty())
      write_file(csv_, [&](std::ostream& out) { write_sweep_csv(out, plan, *results); });
    warn_once_each(*results);
    for (const JobResult& result : *results)
      if (result.code != ExitCode::Done)
        throw Error(result.code, "not every point ran; the first failure: " + result.value.get<std::string>());
    return ExitCode::Done;
  }

private:
  static std::vector<std::string> joined_lists(const std::vector<std::string>& lists, const std::string& flag) {
    std::string text;
    for (const std::string& list : lists)
      text += list + ",";
    return parse_list(text, {flag});
  }

  SweepAxes parse_axes() const {
    std::error_code failure;
    SweepAxes axes{std::filesystem::exists(platforms_, failure) ? std::vector{platforms_} : parse_list(platforms_, {}),
                   workloads_};
    const std::vector<std::string> schedulers = joined_lists(schedulers_, "--scheduler");
    const std::vector<std::string> counts = joined_lists(cpus_, "--cpus");
    const std::vector<std::string> seeds = joined_lists(seeds_, "--seed");
    axes.options.reserve(count_points({schedulers.size(), counts.size(), seeds.size()}));
    for (const std::string& scheduler : schedulers)
      for (const std::string& cpus : counts)
        for (const std::string& seed : seeds)
          axes.options.push_back(parse_run_options(scheduler, cpus, durations_, seed));
    std::set<std::string> keys;
    for (const std::string& text : settings_)
      if (const std::string& key = axes.settings.emplace_back(parse_setting_list(text)).key;
          !keys.insert(to_lower(key)).second)
        throw InputError(fmt::format("--set {0} is given twice; write its values together: --set {0}=A,B", key));
    return axes;
  }

  /// A point whose process died is run again; any other stored result stands.
  void simulate_share(const SweepPlan& plan, const SweepPart& part, std::size_t jobs) {
    std::vector<std::size_t> points;
    std::size_t kept = 0;
    for (std::size_t index = part.rank; index < plan.size(); index += part.count) {
      const auto found = known_.find(plan.key(index));
      if (found == known_.end() || found->second.code == ExitCode::MachineFailed)
        points.push_back(index);
      else
        ++kept;
    }
    SweepProgress progress(part, kept, points.size());
    run_jobs(
        points.size(), jobs, [&](std::size_t job) { return plan.simulate(points[job]); },
        [&](std::size_t job, const JobResult& result) {
          const std::string key = plan.key(points[job]);
          if (store_)
            store_->append(key, result);
          known_[key] = result;
          progress.count(result);
        });
  }

  /// Every point's result, unless it falls to another part to give them.
  std::optional<std::vector<JobResult>> merge(const SweepPlan& plan, const SweepPart& part) {
    if (part.count > 1) {
      if (!store_->finish())
        return std::nullopt;
      known_ = store_->read();
    }
    std::vector<JobResult> results;
    for (std::size_t index = 0; index < plan.size(); ++index) {
      const auto found = known_.find(plan.key(index));
      if (found == known_.end())
        return std::nullopt;
      results.push_back(found->second);
    }
    if (part.count > 1 && !store_->claim_merge())
      return std::nullopt;
    return results;
  }

  static void warn_once_each(const std::vector<JobResult>& results) {
    constexpr std::size_t shown = 10;
    std::set<std::string> seen;
    for (const JobResult& result : results)
      if (result.value.contains("warnings"))
        for (const Json& warning : result.value.at("warnings"))
          if (seen.insert(warning.get<std::string>()).second && seen.size() <= shown)
            warn(warning.get<std::string>());
    if (seen.size() > shown)
      warn(fmt::format("and {} more; --json has each point's", seen.size() - shown));
  }

  std::string platforms_;
  std::vector<std::string> workloads_;
  std::vector<std::string> schedulers_;
  std::vector<std::string> settings_;
  std::vector<std::string> cpus_;
  std::vector<std::string> seeds_;
  std::string durations_;
  std::string folder_;
  std::string jobs_;
  std::string part_;
  std::string top_ = "20";
  std::string csv_;
  bool json_ = false;

  std::optional<SweepStore> store_;
  SweepResults known_;
};

const bool sweep_registered = register_command<SweepCommand>(
    {65, "sweep", "Replay every combination of platforms, workloads, schedulers and settings",
     "nodetwin sweep h100,h200 cholesky:tiles=20,tile=2048 --scheduler dmda,dmdas --set gpus=1,2,4 -o sweep"});

} // namespace
} // namespace nodetwin

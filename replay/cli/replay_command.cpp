#include "replay/cli/run_options.hpp"
#include "replay/report/run_page.hpp"
#include "replay/report/traces.hpp"
#include "replay/study/settings.hpp"
#include "replay/tasks/readers/load_workload.hpp"
#include "replay/tasks/schedulers/registry.hpp"
#include "simplatform/base/jobs.hpp"
#include "simplatform/base/output.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/program/command.hpp"

#include <fmt/core.h>

namespace nodetwin {
namespace {

class ReplayCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORM", platform_, "A platform's folder, XML file or name");
    arguments.positional("WORKLOAD", workload_,
                         "A JSON or DOT file, a StarPU tasks.rec, or a generator such as cholesky:tiles=20");
    arguments.option("--scheduler", "NAME", scheduler_, scheduler_help());
    arguments.option("--cpus", "N", cpus_, "Cores that run tasks (default: all but one for each GPU)");
    arguments.option("--durations", "recorded|model", durations_, "A trace's own times, or the platform's models");
    arguments.option("--set", "KEY=VALUE", settings_, "Change the machine for this run. " + settings_help());
    arguments.option("--seed", "N", seed_, "Draw durations and bandwidths from their recorded spread");
    arguments.option("--repeats", "N", repeats_, "Run with N seeds; give an interval and show the median run");
    arguments.flag("--explain", explain_, "Run again with each resource improved, and rank what would help");
    arguments.option("-j,--jobs", "N", jobs_, "Simulations at once, for --repeats and --explain (default: all cores)");
    arguments.option("--report", "F.html", report_, "Write a page with the Gantt chart and where the time went");
    arguments.option("--trace", "F.json|F.paje", traces_, "Write a trace for Perfetto (.json) or ViTE (.paje)");
    arguments.option("--schedule", "F.csv", schedule_, "Write each task's worker and times");
    arguments.option("--baseline", "F.json", baseline_, "Exit 1 if slower than this stored output of --json");
    arguments.option("--tolerance", "PERCENT", tolerance_, "How much slower passes --baseline (default: 2%)");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    Scenario scenario{.options = parse_run_options(scheduler_, cpus_, durations_, seed_)};
    const std::vector<Output> outputs = plan_outputs();
    const std::size_t repeats = parse_repeats();
    const std::size_t jobs = parse_jobs(jobs_, usable_cores());
    const double tolerance = parse_tolerance();
    const auto baseline = baseline_.empty() ? std::nullopt : std::optional(read_baseline(read_text(baseline_)));

    Warnings warnings;
    Calibration calibration = load_calibration(platform_, warnings);
    scenario.platform = std::move(calibration.platform);
    scenario.kernels = std::move(calibration.kernels);
    scenario.options.record = !traces_.empty() || !report_.empty();
    const Workload workload = load_workload(workload_, warnings);
    apply_settings(scenario, workload, settings_, warnings);
    warn(warnings);
    if (!report_.empty())
      require_reportable(workload);

    // Children cannot simulate once this process has, so its own run comes last.
    Findings findings;
    Warnings later;
    if (repeats > 0) {
      findings.repeats = repeat_replay(scenario, workload, repeats, jobs);
      scenario.options.seed = findings.repeats->median_seed;
    }
    if (explain_)
      findings.explanation = explain(scenario, workload, jobs, later);
    const Schedule schedule = replay(scenario, workload);
    later.insert(later.end(), schedule.warnings.begin(), schedule.warnings.end());
    warn(later);
    warnings.insert(warnings.end(), later.begin(), later.end());

    const FinishedRun run{scenario, workload, schedule};
    if (baseline)
      findings.verdict = judge(*baseline, read_baseline({"", to_text(summary_json(run, {}))}), tolerance);
    fmt::print("{}", json_ ? to_text(summary_json(run, findings)) : summary_text(run, findings));
    std::fflush(stdout);
    for (const Output& output : outputs)
      write_file(output.file, [&](std::ostream& out) { output.write(out, run); });
    if (!report_.empty())
      write_file(report_, [&](std::ostream& out) { write_run_page(out, run, findings, warnings); });
    if (!report_.empty() && !json_)
      fmt::print("\nReport: {}\n", report_);
    if (!baseline || findings.verdict->passed())
      return ExitCode::Done;
    if (json_)
      fmt::print(stderr, "{}", verdict_text(*findings.verdict));
    return ExitCode::GateFailed;
  }

private:
  struct Output {
    std::string file;
    void (*write)(std::ostream&, const FinishedRun&);
  };

  /// Checks the name of every file to be written, and gives all but the report.
  std::vector<Output> plan_outputs() const {
    std::vector<std::string> taken{platform_, workload_, baseline_};
    const auto claim = [&](const std::string& flag, const std::string& file) {
      require_output(flag, file, taken);
      return taken.emplace_back(file);
    };
    if (!report_.empty())
      claim("--report", report_);
    std::vector<Output> outputs;
    if (!schedule_.empty())
      outputs.push_back({claim("--schedule", schedule_), write_schedule_csv});
    for (const std::string& file : traces_) {
      const std::string extension = to_lower(std::filesystem::path(file).extension().string());
      if (extension != ".json" && extension != ".paje" && extension != ".trace")
        throw InputError({"--trace"}, fmt::format("{} must end in .json (Perfetto) or .paje (ViTE)", quote(file)));
      outputs.push_back({claim("--trace", file), extension == ".json" ? write_chrome_trace : write_paje_trace});
    }
    return outputs;
  }

  std::size_t parse_repeats() const {
    if (repeats_.empty())
      return 0;
    const std::size_t count = parse_count(repeats_, {"--repeats"});
    if (count < 2 || count > 1'000'000)
      throw InputError({"--repeats"}, "it must be between 2 and 1000000");
    return count;
  }

  double parse_tolerance() const {
    if (tolerance_.empty())
      return 0.02;
    if (baseline_.empty())
      throw InputError("--tolerance needs --baseline FILE");
    if (to_number(tolerance_) >= 1.0)
      throw InputError({"--tolerance"}, fmt::format("{} has no unit; write {}%", quote(tolerance_), tolerance_));
    return parse_fraction(tolerance_, {"--tolerance"});
  }

  std::string platform_;
  std::string workload_;
  std::string scheduler_;
  std::string cpus_;
  std::string durations_;
  std::vector<std::string> settings_;
  std::string seed_;
  std::string repeats_;
  bool explain_ = false;
  std::string jobs_;
  std::vector<std::string> traces_;
  std::string report_;
  std::string schedule_;
  std::string baseline_;
  std::string tolerance_;
  bool json_ = false;
};

const bool replay_registered = register_command<ReplayCommand>(
    {60, "replay", "Simulate a task graph under a scheduler",
     "nodetwin replay h100 cholesky:tiles=20,tile=2048 --scheduler dmdas --report run.html"});

} // namespace
} // namespace nodetwin

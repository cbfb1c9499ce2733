#include "replay/cli/commands.hpp"
#include "replay/cli/run_options.hpp"
#include "replay/study/validation.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/base/table.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/folder.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace nodetwin {
namespace {

class ValidateCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORM", platform_, "A calibrated platform's folder or name");
    arguments.option("--max-error", "10%", max_error_, parse_fraction,
                     "Exit 1 if a median error is larger, or a trial's that is also outside its spread");
    arguments.option("--against", "OTHER", against_,
                     "Predict the trials of another calibration, and show how far the machine drifted");
    arguments.json_flag(json_);
  }

  ExitCode run() override {

    Calibration calibration = load_edited(platform_);
    std::vector<ValidationCase> own;
    if (!against_.empty()) {
      own = validate(calibration);
      calibration.measurements = load_edited(against_).measurements;
    }
    const std::vector<ValidationCase> cases = validate(calibration);
    if (cases.empty())
      throw NotCalibratedError(
          fmt::format("{} has no trials to compare with. On the real machine, run: nodetwin-calibrate -o DIR",
                      against_.empty() ? platform_ : against_));
    const std::vector<ValidationSummary> drift = summarise_errors(drift_cases(own, cases));
    fmt::print("{}", json_ ? to_text(as_json(cases, drift)) : as_text(cases, drift));
    return passes(cases, max_error_) ? ExitCode::Done : ExitCode::GateFailed;
  }

private:
  /// The later trials, as predicted by the real times of the earlier ones.
  static std::vector<ValidationCase> drift_cases(const std::vector<ValidationCase>& earlier,
                                                 const std::vector<ValidationCase>& later) {
    std::map<std::string_view, double> before_s;
    for (const ValidationCase& each : earlier)
      before_s[each.name] = each.real_s;
    std::vector<ValidationCase> cases;
    for (const ValidationCase& each : later)
      if (const auto before = before_s.find(each.name); before != before_s.end())
        cases.push_back({each.name, each.real_s, before->second, each.kind});
    return cases;
  }

  static bool passes(const std::vector<ValidationCase>& cases, double limit) {
    bool passed = true;
    const auto check = [&](const std::string& what, double error) {
      if (std::abs(error) <= limit)
        return;
      fmt::print(stderr, "failed: {} is off by {}, more than {:g}%\n", what, format_percent(std::abs(error)),
                 100 * limit);
      passed = false;
    };
    for (const ValidationCase& each : cases)
      if (!each.within_spread())
        check(each.name, each.error());
    for (const ValidationSummary& summary : summarise_errors(cases))
      check(fmt::format("the median {} trial", summary.kind), summary.median_error);
    return passed;
  }

  static Json as_json(const std::vector<ValidationCase>& cases, const std::vector<ValidationSummary>& drift) {
    Json json;
    for (const ValidationCase& each : cases)
      json["cases"].push_back({{"name", each.name},
                               {"kind", each.kind},
                               {"real_s", each.real_s},
                               {"simulated_s", each.simulated_s},
                               {"error", each.error()},
                               {"p10_s", each.p10_s},
                               {"p90_s", each.p90_s},
                               {"classic_s", each.classic_s},
                               {"classic_error", each.classic_error()}});
    for (const ValidationSummary& summary : summarise_errors(cases))
      json["summary"][summary.kind] = {{"cases", summary.cases},
                                       {"median_error", summary.median_error},
                                       {"worst_error", summary.worst_error},
                                       {"classic_median_error", summary.classic_median_error},
                                       {"classic_worst_error", summary.classic_worst_error}};
    for (const ValidationSummary& summary : drift)
      json["drift"][summary.kind] = {
          {"cases", summary.cases}, {"median", summary.median_error}, {"worst", summary.worst_error}};
    for (const PipelineChoice& choice : pipeline_choices(cases))
      json["choices"].push_back({{"group", choice.picked.group},
                                 {"picked", choice.picked.name},
                                 {"fastest", choice.fastest.name},
                                 {"loss", choice.loss()},
                                 {"within_noise", choice.within_noise()}});
    return json;
  }

  static std::string as_text(const std::vector<ValidationCase>& cases, const std::vector<ValidationSummary>& drift) {
    std::vector<TableRow> rows{{"trial", "real", "spread", "simulated", "error", "classic"}};
    for (const ValidationCase& each : cases)
      rows.push_back({each.name, format_seconds(each.real_s), format_percent(each.spread()),
                      format_seconds(each.simulated_s), fmt::format("{:+.1f}%", 100 * each.error()),
                      fmt::format("{:+.1f}%", 100 * each.classic_error())});
    std::string text = format_table(rows) + "\n";
    rows = {{"error", "cases", "median", "worst", "classic median", "classic worst"}};
    for (const ValidationSummary& summary : summarise_errors(cases))
      rows.push_back({summary.kind, std::to_string(summary.cases), format_percent(summary.median_error),
                      format_percent(summary.worst_error), format_percent(summary.classic_median_error),
                      format_percent(summary.classic_worst_error)});
    text += format_table(rows);
    rows = {{"drift", "cases", "median", "worst"}};
    for (const ValidationSummary& summary : drift)
      rows.push_back({summary.kind, std::to_string(summary.cases), format_percent(summary.median_error),
                      format_percent(summary.worst_error)});
    if (rows.size() > 1)
      text += "\n" + format_table(rows);
    rows = {{"fastest by simulation", "in reality"}};
    for (const PipelineChoice& choice : pipeline_choices(cases))
      rows.push_back({choice.picked.name, choice.loss() == 0
                                              ? "the fastest"
                                              : fmt::format("behind by {}{}", format_percent(choice.loss()),
                                                            choice.within_noise() ? ", within the noise" : "")});
    return rows.size() > 1 ? text + "\n" + format_table(rows) : text;
  }

  std::string platform_;
  double max_error_ = HUGE_VAL;
  std::string against_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_validate_command() {
  return std::make_unique<ValidateCommand>();
}
} // namespace nodetwin

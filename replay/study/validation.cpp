#include "replay/study/validation.hpp"

#include "replay/tasks/readers/json_reader.hpp"
#include "replay/tasks/runtime/replay.hpp"
#include "simplatform/base/jobs.hpp"
#include "simplatform/base/statistics.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/engine/copy_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace nodetwin {

namespace {

/// The usual recipe: 1 byte gives the latency, 32 MiB the bandwidth, and all copies with RAM share a link that is as
/// fast as the best of them.
Platform classic_platform(const Platform& platform) {
  const Paths paths(platform);
  Platform classic{.name = platform.name, .hosts = platform.hosts};
  Link share{.name = "Share", .bandwidth_Bps = 1};
  for (const Path& path : paths.all()) {
    Route route{paths.nodes()[path.src], paths.nodes()[path.dst]};
    const Link link{.name = route.src + "-" + route.dst,
                    .bandwidth_Bps = std::clamp(static_cast<double>(32 * MiB) / path.seconds(32 * MiB), 1.0, 1e18),
                    .latency_s = std::min(path.seconds(1), 1e6)};
    route.links = {link.name};
    if (is_device(paths.kind(path.src)) != is_device(paths.kind(path.dst))) {
      route.links.push_back(share.name);
      share.bandwidth_Bps = std::max(share.bandwidth_Bps, link.bandwidth_Bps);
    }
    classic.links.push_back(link);
    classic.routes.push_back(std::move(route));
  }
  classic.links.push_back(share);
  return classic;
}

ValidationCase real_case(std::string name, std::string kind, const Timing& real) {
  return {.name = std::move(name),
          .real_s = real.median_s,
          .kind = std::move(kind),
          .p10_s = real.p10_s,
          .p90_s = real.p90_s};
}

void add_copy_cases(std::vector<ValidationCase>& cases, const Experiment& trial, const Platform& platform,
                    const Platform& classic) {
  const std::vector<CopyTimes> ours = simulate_copies(platform, trial.copies, trial.issues_s);
  const std::vector<CopyTimes> theirs = simulate_copies(classic, trial.copies, trial.issues_s);
  const bool lone = trial.copies.size() == 1;
  for (std::size_t index = 0; index < trial.copies.size(); ++index)
    if (trial.ends.at(index).median_s > 0) {
      cases.push_back(
          real_case(lone ? trial.name : fmt::format("{}: stream {}", trial.name, trial.copies[index].stream),
                    lone ? "lone" : "overlapping", trial.ends[index]));
      cases.back().simulated_s = ours[index].end_s;
      cases.back().classic_s = theirs[index].end_s;
    }
}

/// A GPU starts kernels in the order in which they become ready, as eager does.
double simulated_makespan(const Platform& platform, const KernelModels& kernels, const Workload& workload) {
  return replay({platform, kernels, {.scheduler = "eager"}}, workload).summary.makespan_s;
}

} // namespace

std::vector<ValidationCase> validate(const Calibration& calibration) {
  if (!calibration.measurements)
    return {};
  const Platform classic = classic_platform(calibration.platform);
  std::vector<ValidationCase> cases;
  for (const Experiment& trial : calibration.measurements->trials)
    add_copy_cases(cases, trial, calibration.platform, classic);

  // The pipelines ran warm, and under no task runtime.
  KernelModels warm{calibration.kernels.models};
  for (KernelModel& model : warm.models)
    model.first_call_s = 0;
  for (const ProgramTrial& program : calibration.measurements->programs) {
    std::istringstream text(program.workload);
    Warnings ignored;
    const Workload workload =
        read_json_workload(text, "measurements.json, workload of " + quote(program.name), ignored);
    cases.push_back(real_case(program.name, "pipeline", program.real));
    cases.back().group = program.group;
    cases.back().simulated_s = simulated_makespan(calibration.platform, warm, workload);
    cases.back().classic_s = simulated_makespan(classic, warm, workload);
  }
  return cases;
}

std::vector<ValidationSummary> summarise_errors(const std::vector<ValidationCase>& cases) {
  std::vector<ValidationSummary> summaries;
  for (const char* kind : {"lone", "overlapping", "pipeline"}) {
    std::vector<double> ours;
    std::vector<double> theirs;
    for (const ValidationCase& each : cases)
      if (each.kind == kind) {
        ours.push_back(std::abs(each.error()));
        theirs.push_back(std::abs(each.classic_error()));
      }
    if (!ours.empty())
      summaries.push_back(
          {kind, ours.size(), quantile(ours, 0.5), quantile(ours, 1), quantile(theirs, 0.5), quantile(theirs, 1)});
  }
  return summaries;
}

std::vector<PipelineChoice> pipeline_choices(const std::vector<ValidationCase>& cases) {
  std::vector<PipelineChoice> choices;
  for (const ValidationCase& each : cases) {
    if (each.group.empty())
      continue;
    const auto choice =
        std::ranges::find(choices, each.group, [](const PipelineChoice& known) { return known.picked.group; });
    if (choice == choices.end()) {
      choices.push_back({each, each});
      continue;
    }
    if (each.simulated_s < choice->picked.simulated_s)
      choice->picked = each;
    if (each.real_s < choice->fastest.real_s)
      choice->fastest = each;
  }
  return choices;
}

} // namespace nodetwin

#include "replay/study/explain.hpp"

#include "replay/study/gpu_count.hpp"
#include "replay/study/settings.hpp"
#include "simplatform/base/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nodetwin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Improvement, kind, resource, label, settings)

namespace {

/// Of the links, and of the kernels, only the busiest are tried.
constexpr std::size_t explained_per_kind = 16;

/// The indices with the most weight, none of weight 0.
std::vector<std::size_t> heaviest_indices(const std::vector<double>& weights) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < weights.size(); ++index)
    if (weights[index] > 0)
      indices.push_back(index);
  std::ranges::stable_sort(indices, std::greater(), [&](std::size_t index) { return weights[index]; });
  indices.resize(std::min(indices.size(), explained_per_kind));
  return indices;
}

/// Doubles a link, and lifts each shared link that would cap it just enough.
Improvement doubled_link(const Platform& platform, const Paths& paths, std::size_t link) {
  const std::string& name = platform.links[link].name;
  Improvement improvement{"link", name, "link " + name + " twice as fast", {literal_pattern(name) + ".bandwidth=2x"}};
  const std::vector<std::size_t> sharers = paths_per_link(platform, paths);
  std::map<std::string, double> lifts;
  for (const Path& path : paths.all())
    if (std::ranges::count(path.links, link) > 0)
      for (const std::uint32_t other : path.links) {
        const double lift = std::ceil(200 * path.bandwidth_Bps / platform.links[other].bandwidth_Bps) / 100;
        if (sharers[other] > sharers[link] && lift > 1)
          lifts[platform.links[other].name] = std::max(lifts[platform.links[other].name], lift);
      }
  for (const auto& [shared, lift] : lifts)
    improvement.settings.push_back(fmt::format("{}.bandwidth={}x", literal_pattern(shared), lift));
  return improvement;
}

void propose_links(const FinishedRun& run, std::vector<Improvement>& proposals) {
  const Platform& platform = run.scenario.platform;
  const Paths paths(platform);
  std::vector<double> moving_s(platform.links.size());
  std::vector<double> latency_s(platform.links.size());
  for (const PathUse& use : run.schedule.paths)
    for (const std::uint32_t link : paths.all()[paths.hops(use.src, use.dst).front()].links) {
      moving_s[link] += static_cast<double>(use.bytes) / platform.links[link].bandwidth_Bps;
      latency_s[link] += static_cast<double>(use.transfers) * platform.links[link].latency_s;
    }
  for (const std::size_t link : heaviest_indices(moving_s))
    proposals.push_back(doubled_link(platform, paths, link));
  for (const std::size_t link : heaviest_indices(latency_s))
    if (const std::string& name = platform.links[link].name; latency_s[link] > 0.01 * run.schedule.makespan_s)
      proposals.push_back({"latency", name, "half the latency on " + name, {literal_pattern(name) + ".latency=0.5x"}});
}

void propose_kernels(const FinishedRun& run, std::vector<Improvement>& proposals) {
  const Workload& workload = run.workload;
  std::vector<double> busy_s(workload.kernels.size());
  for (TaskId task = 0; task < workload.tasks.size(); ++task)
    if (const TaskRun& ran = run.schedule.runs[task]; ran.worker != no_worker)
      busy_s[workload.types[workload.tasks[task].type].kernel] += ran.end_s - ran.start_s;
  for (const std::size_t kernel : heaviest_indices(busy_s)) {
    const std::string name(workload.kernels[kernel]);
    const std::string shown = name.empty() ? "tasks without a kernel" : "kernel " + quote(name);
    proposals.push_back({"kernel", name, shown + " twice as fast", {literal_pattern(name) + "@*.speed=2x"}});
    const auto starts_slowly = [&](const KernelModel& model) {
      return model.kernel == name && model.first_call_s > 0.01 * run.schedule.makespan_s;
    };
    if (std::ranges::any_of(run.scenario.kernels.models, starts_slowly))
      proposals.push_back(
          {"first_call", name, "half the first call of " + shown, {literal_pattern(name) + ".first_call=0.5x"}});
  }
}

std::vector<Improvement> propose_resources(const FinishedRun& run) {
  std::vector<Improvement> proposals;
  propose_links(run, proposals);
  propose_kernels(run, proposals);
  for (const NodeUse& node : run.schedule.nodes)
    if (node.capacity_bytes > 0 && (node.evictions > 0 || node.peak_bytes > node.capacity_bytes / 2))
      proposals.push_back({"memory", node.name, "twice the memory on " + node.name, {node.name + ".memory=2x"}});
  for (const auto& [name, member] : overhead_names)
    if (run.scenario.kernels.overheads.*member > 0)
      proposals.push_back({"overhead",
                           std::string(name),
                           fmt::format("half the {} overhead", name),
                           {fmt::format("overhead.{}=0.5x", name)}});
  return proposals;
}

std::vector<Improvement> propose_upgrades(const FinishedRun& run) {
  const Schedule& schedule = run.schedule;
  std::vector<Improvement> proposals;
  if (schedule.transfer_count > 0)
    proposals.push_back({"link", "*", "every link twice as fast", {"*.bandwidth=2x"}});
  for (const HostKind kind : {HostKind::Cuda, HostKind::OpenCL, HostKind::Cpu})
    if (std::ranges::any_of(schedule.workers, [&](const Worker& worker) { return host_kind(worker.name) == kind; })) {
      const std::string pattern = fmt::format("{}*", to_string(kind));
      proposals.push_back({"workers",
                           pattern,
                           fmt::format("every {} worker twice as fast", to_string(kind)),
                           {"*@" + pattern + ".speed=2x"}});
    }
  if (const std::size_t gpus = gpu_names(run.scenario.platform).size(); gpus > 0 && schedule.scheduler != "recorded")
    proposals.push_back({"gpus", "gpus", "twice the GPUs (estimated)", {fmt::format("gpus={}", 2 * gpus)}});
  return proposals;
}

/// Simulates and ranks the proposals. One that cannot be simulated is left out, with a warning.
std::vector<Improvement> try_proposals(Scenario& scenario, const Workload& workload, const Json& proposed,
                                       double makespan_s, std::size_t processes, Warnings& warnings) {
  auto proposals = nlohmann::json(proposed).get<std::vector<Improvement>>();
  std::vector<JobResult> results(proposals.size());
  run_jobs(
      proposals.size(), processes,
      [&](std::size_t index) {
        Warnings unheard;
        apply_settings(scenario, workload, proposals[index].settings, unheard);
        return Json(replay(scenario, workload).makespan_s);
      },
      [&](std::size_t index, const JobResult& result) { results[index] = result; });

  std::vector<Improvement> ranked;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    Improvement& tried = proposals[index];
    if (results[index].code == ExitCode::BadInput) {
      warnings.push_back(
          fmt::format("--explain leaves out {}: {}", tried.label, results[index].value.get<std::string>()));
      continue;
    }
    tried.makespan_s = results[index].require().get<double>();
    tried.gain = makespan_s > 0 ? 1 - tried.makespan_s / makespan_s : 0;
    ranked.push_back(std::move(tried));
  }
  std::ranges::stable_sort(ranked, std::greater(), &Improvement::gain);
  return ranked;
}

/// Leaves out each link whose gain comes mostly from a shared link that was lifted with it.
void credit_shared_links(std::vector<Improvement>& resources) {
  std::map<std::string, double> gains;
  for (const Improvement& tried : resources)
    if (tried.kind == "link")
      gains[literal_pattern(tried.resource)] = tried.gain;
  std::erase_if(resources, [&](const Improvement& tried) {
    return std::any_of(tried.settings.begin() + 1, tried.settings.end(),
                       [&](const std::string& lift) { return gains[parse_setting(lift).pattern] > tried.gain / 2; });
  });
}

} // namespace

Explanation explain(Scenario scenario, const Workload& workload, std::size_t processes, Warnings& warnings) {
  scenario.options.record = false;
  Json plan;
  run_jobs(
      1, 1,
      [&](std::size_t /*index*/) {
        const Schedule schedule = replay(scenario, workload);
        const FinishedRun run{scenario, workload, schedule};
        std::vector<Improvement> nudges;
        if (schedule.transfer_count > 0)
          nudges = {{.settings = {"*.bandwidth=+1%"}}, {.settings = {"*.bandwidth=-1%"}}};
        return Json(nlohmann::json{{"makespan_s", schedule.makespan_s},
                                   {"resources", propose_resources(run)},
                                   {"upgrades", propose_upgrades(run)},
                                   {"nudges", nudges}});
      },
      [&](std::size_t /*index*/, const JobResult& result) { plan = result.require(); });

  const auto tried = [&](const char* list) {
    return try_proposals(scenario, workload, plan[list], plan["makespan_s"].get<double>(), processes, warnings);
  };
  Explanation explanation{tried("resources"), tried("upgrades")};
  credit_shared_links(explanation.resources);
  for (const Improvement& nudge : tried("nudges"))
    explanation.noise = std::max(explanation.noise, std::abs(nudge.gain));
  return explanation;
}

} // namespace nodetwin

#include "replay/report/summary.hpp"
#include "replay/study/digest.hpp"
#include "replay/study/headline.hpp"

#include <set>

namespace nodetwin {

namespace {

void add_use_json(const FinishedRun& run, Json& json) {
  const Schedule& schedule = run.schedule;
  for (const char* list : {"workers", "links", "paths", "nodes"})
    json[list] = Json::array();
  for (std::size_t index = 0; index < schedule.workers.size(); ++index) {
    const std::string& name = schedule.workers[index].name;
    const WorkerUse& use = schedule.worker_use[index];
    json["workers"].push_back({{"name", name},
                               {"kind", to_string(host_kind(name))},
                               {"tasks", use.tasks},
                               {"busy_s", use.busy_s},
                               {"use", schedule.makespan_s > 0 ? use.busy_s / schedule.makespan_s : 0}});
  }
  std::map<std::string_view, const Link*> links;
  for (const Link& link : run.scenario.platform.links)
    links[link.name] = &link;
  for (const LinkUse& use : schedule.links) {
    const Link& link = *links.at(use.name);
    json["links"].push_back({{"name", use.name},
                             {"bytes", use.bytes},
                             {"bandwidth_Bps", link.bandwidth_Bps},
                             {"latency_s", link.latency_s},
                             {"origin", to_string(link.origin)}});
  }
  for (const PathUse& use : schedule.paths)
    json["paths"].push_back({{"src", schedule.nodes[use.src].name},
                             {"dst", schedule.nodes[use.dst].name},
                             {"transfers", use.transfers},
                             {"bytes", use.bytes},
                             {"busy_s", use.busy_s}});
  for (const NodeUse& node : schedule.nodes)
    json["nodes"].push_back({{"name", node.name},
                             {"capacity_bytes", node.capacity_bytes},
                             {"peak_bytes", node.peak_bytes},
                             {"evictions", node.evictions}});
}

/// What lets a later run tell that the platform has changed.
void add_platform_json(const FinishedRun& run, Json& json) {
  const KernelModels& kernels = run.scenario.kernels;
  json["platform_digest"] = platform_digest(run.scenario.platform, kernels);
  for (const auto& [name, member] : overhead_names)
    json["overheads_s"][std::string(name)] = kernels.overheads.*member;
  std::set<std::string_view> used;
  for (std::size_t kernel = 0; kernel < run.workload.kernels.size() && !kernels.models.empty(); ++kernel)
    used.insert(run.workload.kernels[kernel]);
  json["kernel_models"] = Json::array();
  for (const KernelModel& model : kernels.models) {
    if (model.history.empty() || !used.contains(model.kernel))
      continue;
    double mean_s = 0;
    for (const KernelSample& sample : model.history)
      mean_s += sample.mean_s / static_cast<double>(model.history.size());
    json["kernel_models"].push_back({{"kernel", model.kernel}, {"device", model.device}, {"mean_s", mean_s}});
  }
}

Json improvements_json(const std::vector<Improvement>& improvements) {
  Json list = Json::array();
  for (const Improvement& tried : improvements)
    list.push_back({{"kind", tried.kind},
                    {"resource", tried.resource},
                    {"label", tried.label},
                    {"settings", tried.settings},
                    {"makespan_s", tried.makespan_s},
                    {"gain", tried.gain}});
  return list;
}

void add_findings_json(const Findings& findings, Json& json) {
  if (const auto& repeats = findings.repeats)
    json["repeats"] = {{"first_seed", repeats->first_seed},
                       {"median_s", repeats->median_s},
                       {"p5_s", repeats->p5_s},
                       {"p95_s", repeats->p95_s},
                       {"makespans_s", repeats->makespans_s}};
  if (const auto& explanation = findings.explanation)
    json["explain"] = {{"resources", improvements_json(explanation->resources)},
                       {"upgrades", improvements_json(explanation->upgrades)},
                       {"noise", explanation->noise}};
  if (const auto& verdict = findings.verdict)
    json["baseline"] = {{"file", verdict->file},       {"makespan_s", verdict->baseline_s},
                        {"change", verdict->change()}, {"tolerance", verdict->tolerance},
                        {"passed", verdict->passed()}, {"changes", verdict->changes}};
}

} // namespace

Json summary_json(const FinishedRun& run, const Findings& findings) {
  Json json{{"format", baseline_format},
            {"version", NODETWIN_VERSION},
            {"platform", run.scenario.platform.name},
            {"workload", run.workload.source},
            {"settings", run.scenario.settings}};
  if (run.scenario.options.seed)
    json["seed"] = *run.scenario.options.seed;
  json.update(headline_json(run.schedule));
  if (run.workload.recording)
    json["real_span_s"] = run.workload.recording->span_s;
  json["area_bound_s"] = run.schedule.area_bound_s;
  json["critical_path_bound_s"] = run.schedule.critical_path_bound_s;
  add_findings_json(findings, json);
  add_use_json(run, json);
  add_platform_json(run, json);
  return json;
}

} // namespace nodetwin

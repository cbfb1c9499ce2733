#include "replay/study/settings.hpp"

#include "replay/study/gpu_count.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <set>

namespace nodetwin {

namespace {

[[noreturn]] void matches_nothing(const Setting& setting, std::string_view what, std::vector<std::string> names) {
  constexpr std::size_t shown = 24;
  if (names.size() > shown) {
    names.resize(shown);
    names.emplace_back("...");
  }
  throw InputError(setting.where(), fmt::format("{} matches no {}; there are: {}", quote(setting.pattern), what,
                                                names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
}

/// "cuda0" is CUDA0, and a kind such as "CUDA" stands for all its hosts.
std::string host_pattern(const std::string& pattern) {
  for (const HostKind kind : {HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL})
    if (equals_ignoring_case(pattern, to_string(kind)))
      return pattern + "*";
  return canonical_host_name(pattern);
}

double applied_to_time(const Setting& setting, double seconds) {
  if (setting.applied_to(seconds) > 1e6)
    throw InputError(setting.where(), "the time must be at most 1e6 seconds");
  return setting.applied_to(seconds);
}

void set_links(Platform& platform, const Setting& setting, Warnings& warnings) {
  std::vector<std::string> others;
  bool all_staged = true;
  for (Link& link : platform.links) {
    if (!matches_wildcard(setting.pattern, link.name)) {
      others.push_back(link.name);
      continue;
    }
    double& figure = setting.figure == Setting::Figure::Bandwidth ? link.bandwidth_Bps : link.latency_s;
    figure = setting.applied_to(figure);
    link.origin = Origin::Estimated;
    link.where = setting.where();
    all_staged = all_staged && !link.copies.via.empty();
  }
  if (others.size() == platform.links.size())
    matches_nothing(setting, "link", others);
  if (all_staged)
    warnings.push_back(
        setting.where().describe("no effect: these copies are staged in RAM; set the links to and from RAM"));
}

void set_memory(Platform& platform, const Setting& setting) {
  bool matched = false;
  bool changed = false;
  for (Host& host : platform.hosts) {
    if (!is_memory_node(host.kind()) || !matches_wildcard(host_pattern(setting.pattern), host.name))
      continue;
    matched = true;
    if (setting.is_factor && host.memory_bytes == 0)
      continue;
    const double bytes = setting.applied_to(static_cast<double>(host.memory_bytes));
    host.memory_bytes = bytes > 0x1p62 ? 0 : static_cast<std::uint64_t>(std::max(bytes, 1.0));
    changed = true;
  }
  if (!matched)
    matches_nothing(setting, "memory node", platform.memory_nodes());
  if (!changed)
    throw InputError(setting.where(), "the platform does not give this memory's size; give a size, such as 16GiB");
}

void set_speed(Scenario& scenario, const Workload& workload, const Setting& setting) {
  std::set<std::string> kernels;
  for (const TaskType& type : workload.types)
    kernels.emplace(workload.kernels[type.kernel]);
  std::vector<std::string> workers;
  for (const Host& host : scenario.platform.hosts)
    if (host.kind() == HostKind::Cpu || is_device(host.kind()))
      workers.push_back(host.name);
  const auto any_in = [](const auto& names, const std::string& pattern) {
    return std::ranges::any_of(names, [&](const std::string& name) { return matches_wildcard(pattern, name); });
  };

  const std::string& pattern = setting.pattern;
  SpeedUp speed_up{.kernel = pattern, .factor = setting.value};
  if (const std::size_t at = pattern.rfind('@'); at != std::string::npos && !any_in(kernels, pattern)) {
    speed_up.kernel = pattern.substr(0, at);
    speed_up.worker = host_pattern(pattern.substr(at + 1));
  } else if (pattern != "*" && any_in(workers, host_pattern(pattern))) {
    if (any_in(kernels, pattern))
      throw InputError(setting.where(),
                       fmt::format("it matches both kernels and workers; write {0}@*.speed or *@{0}.speed", pattern));
    speed_up.kernel = "*";
    speed_up.worker = host_pattern(pattern);
  }
  if (!any_in(kernels, speed_up.kernel) || !any_in(workers, speed_up.worker)) {
    kernels.erase("");
    workers.insert(workers.begin(), kernels.begin(), kernels.end());
    matches_nothing(setting, "kernel or worker", workers);
  }
  scenario.options.speed_ups.push_back(speed_up);
}

void set_first_calls(KernelModels& kernels, const Setting& setting) {
  std::set<std::string> others;
  bool matched = false;
  for (KernelModel& model : kernels.models) {
    if (!matches_wildcard(setting.pattern, model.kernel)) {
      others.insert(model.kernel);
      continue;
    }
    model.first_call_s = applied_to_time(setting, model.first_call_s);
    matched = true;
  }
  if (!matched)
    matches_nothing(setting, "kernel model", {others.begin(), others.end()});
}

void set_overheads(Overheads& overheads, const Setting& setting, Warnings& warnings) {
  std::vector<std::string> others;
  bool all_zero = true;
  for (const auto& [name, member] : overhead_names) {
    if (!matches_wildcard(setting.pattern, std::string(name))) {
      others.emplace_back(name);
      continue;
    }
    all_zero = all_zero && overheads.*member == 0;
    overheads.*member = applied_to_time(setting, overheads.*member);
  }
  if (others.size() == overhead_names.size())
    matches_nothing(setting, "overhead", others);
  if (all_zero && setting.is_factor)
    warnings.push_back(setting.where().describe("no effect: this overhead is 0; give a time, such as 5us"));
}

/// Names each shared link that keeps a link from gaining what the settings gave it.
void warn_of_caps(const std::vector<Link>& before, const Platform& platform, Warnings& warnings) {
  const std::vector<Link>& links = platform.links;
  const auto growth = [&](std::uint32_t link) { return links[link].bandwidth_Bps / before[link].bandwidth_Bps; };
  const Paths paths(platform);
  const std::vector<std::size_t> sharers = paths_per_link(platform, paths);
  std::map<std::uint32_t, std::set<std::string>> capped;
  for (const Path& path : paths.all()) {
    const std::uint32_t cap = std::ranges::min(path.links, {}, [&](auto link) { return links[link].bandwidth_Bps; });
    for (const std::uint32_t link : path.links)
      if (growth(link) > std::max(1.0, growth(cap)) * (1 + 1e-9) && sharers[cap] >= sharers[link] &&
          links[link].bandwidth_Bps > links[cap].bandwidth_Bps)
        capped[cap].insert(links[link].name);
  }
  for (const auto& [cap, names] : capped)
    warnings.push_back(fmt::format("the shared link {0} caps {1} at {2}; to lift that, also --set {0}.bandwidth",
                                   links[cap].name, fmt::join(names, ", "),
                                   format_bandwidth(links[cap].bandwidth_Bps)));
}

} // namespace

void apply_settings(Scenario& scenario, const Workload& workload, const std::vector<std::string>& settings,
                    Warnings& warnings) {
  if (settings.empty())
    return;
  std::vector<Setting> parsed(settings.size());
  std::ranges::transform(settings, parsed.begin(), parse_setting);
  for (const Setting& setting : parsed)
    if (setting.figure == Setting::Figure::Gpus)
      set_gpu_count(scenario, setting.applied_to(static_cast<double>(gpu_names(scenario.platform).size())),
                    setting.where(), warnings);

  const std::vector<Link> before = scenario.platform.links;
  for (const Setting& setting : parsed) {
    if (setting.figure == Setting::Figure::Bandwidth || setting.figure == Setting::Figure::Latency)
      set_links(scenario.platform, setting, warnings);
    else if (setting.figure == Setting::Figure::Memory)
      set_memory(scenario.platform, setting);
    else if (setting.figure == Setting::Figure::Speed)
      set_speed(scenario, workload, setting);
    else if (setting.figure == Setting::Figure::FirstCall)
      set_first_calls(scenario.kernels, setting);
    else if (setting.figure == Setting::Figure::Overhead)
      set_overheads(scenario.kernels.overheads, setting, warnings);
    scenario.settings.push_back(setting.text);
  }
  require_valid(scenario.platform);
  warn_of_caps(before, scenario.platform, warnings);
}

} // namespace nodetwin

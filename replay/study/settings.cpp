#include "replay/study/settings.hpp"

#include "replay/study/gpu_count.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace nodetwin {

namespace {

using SetFigure = Setting::Figure;

/// "2x", "x2", "50%", or a change such as "+10%".
std::optional<double> setting_factor(std::string_view value, const Location& where) {
  const std::string lower = to_lower(value);
  if (lower.ends_with('x'))
    return parse_number(value.substr(0, value.size() - 1), where);
  if (lower.starts_with('x') || lower.starts_with('*'))
    return parse_number(value.substr(1), where);
  if (!lower.ends_with('%'))
    return std::nullopt;
  if (lower.starts_with('-'))
    return 1 - parse_fraction(value.substr(1), where);
  return (lower.starts_with('+') ? 1 : 0) + parse_fraction(value, where);
}

double absolute_setting(SetFigure figure, std::string_view value, const Location& where) {
  switch (figure) {
  case SetFigure::Bandwidth:
    return parse_bandwidth(value, where);
  case SetFigure::Memory:
    return equals_ignoring_case(value, "unlimited") ? never : static_cast<double>(parse_bytes(value, where));
  case SetFigure::Speed:
    if (!to_number(value))
      throw InputError(where, "a speed is a factor, such as 2x");
    return parse_number(value, where);
  case SetFigure::Gpus:
    return static_cast<double>(parse_count(value, where));
  default:
    return parse_seconds(value, where);
  }
}

void parse_setting_key(std::string_view key, Setting& setting) {
  constexpr std::array<std::pair<std::string_view, SetFigure>, 4> suffixes{{{".bandwidth", SetFigure::Bandwidth},
                                                                            {".latency", SetFigure::Latency},
                                                                            {".memory", SetFigure::Memory},
                                                                            {".speed", SetFigure::Speed}}};
  constexpr std::string_view overhead = "overhead.";
  const std::string lower = to_lower(key);
  for (const auto& [suffix, figure] : suffixes)
    if (lower.ends_with(suffix)) {
      setting.figure = figure;
      setting.pattern = key.substr(0, key.size() - suffix.size());
      return;
    }
  if (lower == "gpus") {
    setting.figure = SetFigure::Gpus;
  } else if (lower.starts_with(overhead)) {
    setting.figure = SetFigure::Overhead;
    setting.pattern = key.substr(overhead.size());
  } else {
    throw InputError(setting.where(), fmt::format("{} is not a key. {}", quote(key), settings_help()));
  }
}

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

void set_links(Platform& platform, const Setting& setting, Warnings& warnings) {
  std::vector<std::string> others;
  bool all_staged = true;
  for (Link& link : platform.links) {
    if (!matches_wildcard(setting.pattern, link.name)) {
      others.push_back(link.name);
      continue;
    }
    double& figure = setting.figure == SetFigure::Bandwidth ? link.bandwidth_Bps : link.latency_s;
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

void set_overheads(Overheads& overheads, const Setting& setting, Warnings& warnings) {
  std::vector<std::string> others;
  bool all_zero = true;
  for (const auto& [name, member] : overhead_names) {
    if (!matches_wildcard(setting.pattern, std::string(name))) {
      others.emplace_back(name);
      continue;
    }
    all_zero = all_zero && overheads.*member == 0;
    overheads.*member = setting.applied_to(overheads.*member);
    if (overheads.*member > 1e6)
      throw InputError(setting.where(), "an overhead must be at most 1e6 seconds");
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

Setting parse_setting(const std::string& text) {
  Setting setting{.text = text};
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw InputError(setting.where(), "this is not KEY=VALUE. " + settings_help());
  parse_setting_key(trim(std::string_view(text).substr(0, equals)), setting);
  const std::string_view value = trim(std::string_view(text).substr(equals + 1));
  const std::optional<double> factor = setting_factor(value, setting.where());
  setting.is_factor = factor.has_value();
  setting.value = factor ? *factor : absolute_setting(setting.figure, value, setting.where());

  const SetFigure figure = setting.figure;
  const bool may_be_zero = figure == SetFigure::Latency || figure == SetFigure::Overhead || figure == SetFigure::Gpus;
  if (setting.value < 0 || (setting.value == 0 && !may_be_zero))
    throw InputError(setting.where(), "the value must be above 0");
  if (figure == SetFigure::Speed && (setting.value < 1e-9 || setting.value > 1e9))
    throw InputError(setting.where(), "a speed factor must be between 1e-9 and 1e9");
  return setting;
}

void apply_settings(Scenario& scenario, const Workload& workload, const std::vector<std::string>& settings,
                    Warnings& warnings) {
  if (settings.empty())
    return;
  std::vector<Setting> parsed(settings.size());
  std::ranges::transform(settings, parsed.begin(), parse_setting);
  for (const Setting& setting : parsed)
    if (setting.figure == SetFigure::Gpus)
      set_gpu_count(scenario, setting.applied_to(static_cast<double>(gpu_names(scenario.platform).size())),
                    setting.where(), warnings);

  const std::vector<Link> before = scenario.platform.links;
  for (const Setting& setting : parsed) {
    if (setting.figure == SetFigure::Bandwidth || setting.figure == SetFigure::Latency)
      set_links(scenario.platform, setting, warnings);
    else if (setting.figure == SetFigure::Memory)
      set_memory(scenario.platform, setting);
    else if (setting.figure == SetFigure::Speed)
      set_speed(scenario, workload, setting);
    else if (setting.figure == SetFigure::Overhead)
      set_overheads(scenario.kernels.overheads, setting, warnings);
    scenario.settings.push_back(setting.text);
  }
  require_valid(scenario.platform);
  warn_of_caps(before, scenario.platform, warnings);
}

std::string literal_pattern(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos)
      pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::string settings_help() {
  return "Keys: LINK.bandwidth, LINK.latency, NODE.memory, KERNEL.speed, WORKER.speed, KERNEL@WORKER.speed, "
         "overhead.NAME, gpus. Names take wildcards. A value is absolute (25GB/s) or a factor (2x)";
}

} // namespace nodetwin

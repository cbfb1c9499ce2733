#include "simplatform/edit/edit.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/edit/gpu_count.hpp"
#include "simplatform/edit/links.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace nodetwin {

namespace {

double applied_to_time(const Setting& setting, double seconds) {
  if (setting.applied_to(seconds) > 1e6)
    throw InputError(setting.where(), "the time must be at most 1e6 seconds");
  return setting.applied_to(seconds);
}

bool is_worker(const Host& host) {
  return host.kind() == HostKind::Cpu || is_device(host.kind());
}

std::vector<std::string> worker_names(const Platform& platform) {
  std::vector<std::string> names;
  for (const Host& host : platform.hosts)
    if (is_worker(host))
      names.push_back(host.name);
  return names;
}

void set_gpus(Platform& platform, KernelModels& kernels, const Setting& setting, Warnings& warnings) {
  const std::vector<const Host*> gpus = platform.gpus();
  const std::string last = gpus.empty() ? "" : gpus.back()->name;
  const double wanted = setting.applied_to(static_cast<double>(gpus.size()));
  if (wanted != std::floor(wanted))
    throw InputError(setting.where(), fmt::format("{} is not a whole number of GPUs", wanted));
  const auto count = static_cast<std::size_t>(std::min(wanted, 1e9));
  const std::vector<std::string> shared = set_gpu_count(platform, kernels, count, setting.where());
  if (count <= gpus.size())
    return;
  std::string warning = fmt::format("{} of the {} GPUs are estimated: clones of {}", count - gpus.size(), count, last);
  if (!shared.empty()) {
    const auto bandwidth_of = [&](const std::string& link) { return platform.find_link(link)->bandwidth_Bps; };
    const std::string narrowest = std::ranges::min(shared, {}, bandwidth_of);
    const std::size_t sharers = count - gpus.size() + 1;
    warning +=
        fmt::format(" that share its link {0}. Together they get {1} to and from RAM, {2} each, so more GPUs can be "
                    "slower. For a slot each, add --set {0}.bandwidth={3}x, or use 'nodetwin compose --from'",
                    narrowest, format_bandwidth(bandwidth_of(narrowest)),
                    format_bandwidth(bandwidth_of(narrowest) / static_cast<double>(sharers)), sharers);
  }
  warnings.push_back(warning);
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
    setting.matches_nothing("memory node", platform.memory_nodes());
  if (!changed)
    throw InputError(setting.where(), "the platform does not give this memory's size; give a size, such as 16GiB");
}

void set_flop_rate(Platform& platform, const Setting& setting) {
  bool matched = false;
  for (Host& host : platform.hosts)
    if (is_worker(host) && matches_wildcard(host_pattern(setting.pattern), host.name)) {
      host.speed_flops = setting.value;
      host.has_given_speed = matched = true;
    }
  if (!matched)
    setting.matches_nothing("worker (a kernel's speed is a factor, such as 2x)", worker_names(platform));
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
    setting.matches_nothing("kernel model", {others.begin(), others.end()});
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
    setting.matches_nothing("overhead", others);
  if (all_zero && setting.is_factor)
    warnings.push_back(setting.where().describe("no effect: this overhead is 0; give a time, such as 5us"));
}

void speed_up_model(KernelModel& model, double factor) {
  model.origin = Origin::Estimated;
  for (KernelSample& sample : model.history) {
    sample.mean_s /= factor;
    sample.deviation_s /= factor;
  }
  for (std::optional<PowerLaw>* law : {&model.power, &model.power_offset})
    if (*law) {
      (*law)->a /= factor;
      (*law)->c /= factor;
    }
}

/// A model of a kind is split where only some of that kind's hosts match.
void speed_up_models(Calibration& calibration, const SpeedUp& speed_up) {
  std::vector<KernelModel>& models = calibration.kernels.models;
  const auto matches = [&](const Host* host) { return matches_wildcard(speed_up.worker, host->name); };
  std::vector<KernelModel> split_off;
  for (KernelModel& model : models) {
    if (!matches_wildcard(speed_up.kernel, model.kernel))
      continue;
    const Host* own = calibration.platform.find_host(model.device);
    const std::vector<const Host*> hosts =
        own != nullptr ? std::vector{own} : calibration.platform.hosts_of(host_kind(model.device + "0"));
    if (std::ranges::all_of(hosts, matches)) {
      speed_up_model(model, speed_up.factor);
      continue;
    }
    for (const Host* host : hosts) {
      const auto is_own = [&](const KernelModel& other) {
        return other.kernel == model.kernel && other.device == host->name;
      };
      if (matches(host) && std::ranges::none_of(models, is_own)) {
        split_off.push_back(model);
        split_off.back().device = host->name;
        speed_up_model(split_off.back(), speed_up.factor);
      }
    }
  }
  models.insert(models.end(), split_off.begin(), split_off.end());
  for (Host& host : calibration.platform.hosts)
    if (speed_up.kernel == "*" && is_worker(host) && matches(&host) && host.speed_flops != placeholder_flops)
      host.speed_flops *= speed_up.factor;
}

/// Only the pairs whose routes an edit has changed lose their measured figures.
void update_matrix(Matrix& stored, const Matrix& before, const Matrix& after) {
  const Matrix unedited = before.over(after.nodes);
  stored = stored.over(after.nodes);
  for (std::size_t cell = 0; cell < after.cells.size(); ++cell)
    if (after.cells[cell] != unedited.cells[cell]) {
      stored.cells[cell] = after.cells[cell];
      stored.origin = Origin::Estimated;
    }
}

} // namespace

std::vector<Setting> edit_machine(Platform& platform, KernelModels& kernels, const std::vector<Setting>& settings,
                                  Warnings& warnings) {
  using Figure = Setting::Figure;
  for (const Setting& setting : settings)
    if (setting.figure == Figure::Gpus)
      set_gpus(platform, kernels, setting, warnings);
  const bool sets_bandwidth = std::ranges::count(settings, Figure::Bandwidth, &Setting::figure) > 0;
  std::map<std::string, double> before_Bps;
  if (sets_bandwidth)
    for (const Link& link : platform.links)
      before_Bps[link.name] = link.bandwidth_Bps;

  std::vector<Setting> left;
  for (const Setting& setting : settings) {
    const Figure figure = setting.figure;
    if (figure == Figure::Bandwidth || figure == Figure::Latency || figure == Figure::Duplex)
      set_links(platform, setting, warnings);
    else if (figure == Figure::Memory)
      set_memory(platform, setting);
    else if (figure == Figure::Speed && !setting.is_factor)
      set_flop_rate(platform, setting);
    else if (figure == Figure::FirstCall)
      set_first_calls(kernels, setting);
    else if (figure == Figure::Overhead)
      set_overheads(kernels.overheads, setting, warnings);
    else if (figure != Figure::Gpus)
      left.push_back(setting);
  }
  if (left.size() < settings.size())
    require_valid(platform);
  if (sets_bandwidth)
    warn_of_caps(before_Bps, platform, warnings);
  return left;
}

SpeedUp resolve_speed_up(const Setting& setting, const Platform& platform,
                         const std::optional<std::vector<std::string>>& known_kernels) {
  std::vector<std::string> kernels = known_kernels.value_or(std::vector<std::string>());
  const std::vector<std::string> workers = worker_names(platform);
  const auto any_in = [](const std::vector<std::string>& names, const std::string& pattern) {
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
  if ((known_kernels && speed_up.kernel != "*" && !any_in(kernels, speed_up.kernel)) ||
      !any_in(workers, speed_up.worker)) {
    std::erase(kernels, "");
    std::ranges::sort(kernels);
    kernels.erase(std::unique(kernels.begin(), kernels.end()), kernels.end());
    kernels.insert(kernels.end(), workers.begin(), workers.end());
    setting.matches_nothing("kernel or worker", kernels);
  }
  return speed_up;
}

void edit_calibration(Calibration& calibration, const std::vector<Setting>& settings, Warnings& warnings) {
  if (settings.empty())
    return;
  Platform& platform = calibration.platform;
  const Matrices before = matrices_of(platform, Origin::Estimated);
  const std::size_t hosts_before = platform.hosts.size();
  for (const Setting& setting : edit_machine(platform, calibration.kernels, settings, warnings)) {
    if (setting.figure != Setting::Figure::Speed)
      throw InputError(setting.where(), "this changes a program, not a machine; give it to replay, run or sweep");
    std::vector<std::string> kernels;
    for (const KernelModel& model : calibration.kernels.models)
      kernels.push_back(model.kernel);
    speed_up_models(calibration, resolve_speed_up(setting, platform, kernels));
  }
  const Matrices after = matrices_of(platform, Origin::Estimated);
  update_matrix(calibration.matrices.bandwidth_Bps, before.bandwidth_Bps, after.bandwidth_Bps);
  update_matrix(calibration.matrices.latency_s, before.latency_s, after.latency_s);
  if (platform.hosts.size() != hosts_before) {
    calibration.affinity = affinity_of(platform);
    calibration.topology_xml.clear();
  }
  calibration.measurements.reset();
}

} // namespace nodetwin

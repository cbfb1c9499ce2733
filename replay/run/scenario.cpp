#include "replay/run/scenario.hpp"

#include "replay/run/draws.hpp"
#include "simplatform/base/text.hpp"

namespace nodetwin {

namespace {

void set_program_option(ProgramOptions& program, const Setting& setting, WorkloadKind kind) {
  using Figure = Setting::Figure;
  if (setting.figure == Figure::Buffers)
    program.buffers = static_cast<MemoryKind>(setting.value);
  else if (setting.figure == Figure::Pageable)
    program.pageable_is_warm = setting.value != 0;
  else if (kind == WorkloadKind::TaskGraph)
    throw InputError(setting.where(), "this is for a traced program, and the workload is a task graph");
  else if (kind == WorkloadKind::LiveProgram && setting.figure != Figure::Graphs)
    throw InputError(setting.where(), "this is for a recorded trace");
  else if (setting.figure == Figure::Ranks)
    program.ranks = static_cast<std::size_t>(setting.value);
  else if (setting.figure == Figure::Graphs)
    program.uses_graphs = setting.value != 0;
  else
    program.drops_profiler = setting.value == 0;
}

void draw_bandwidths(Platform& platform, std::uint64_t seed) {
  NormalDraws draw(~seed); // The durations use the seed itself.
  for (Link& link : platform.links)
    link.bandwidth_Bps = std::max(1.0, link.bandwidth_Bps * lognormal_factor(link.spread, draw()));
}

std::vector<std::string> as_strings(const Names& names) {
  std::vector<std::string> strings;
  strings.reserve(names.size());
  for (std::size_t index = 0; index < names.size(); ++index)
    strings.emplace_back(names[index]);
  return strings;
}

} // namespace

MemoryKind ProgramOptions::memory_of(MemoryKind stated) const {
  const MemoryKind kind = buffers.value_or(stated);
  if (!is_pageable(kind) || !pageable_is_warm)
    return kind;
  return *pageable_is_warm ? MemoryKind::WarmPageable : MemoryKind::Pageable;
}

void apply_settings(Scenario& scenario, WorkloadKind kind, const Names& kernels, Warnings& warnings) {
  ReplayOptions& options = scenario.options;
  for (const Setting& setting : scenario.settings)
    if (kind != WorkloadKind::TaskGraph &&
        (setting.figure == Setting::Figure::Overhead || setting.figure == Setting::Figure::FirstCall ||
         (setting.figure == Setting::Figure::Speed && !setting.is_factor)))
      throw InputError(setting.where(),
                       "this is for task graphs; a program takes factors of speed, host.speed, graphs and profiler");
  for (const Setting& setting : edit_machine(scenario.platform, scenario.kernels, scenario.settings, warnings)) {
    if (setting.figure != Setting::Figure::Speed)
      set_program_option(options.program, setting, kind);
    else if (kind != WorkloadKind::TaskGraph && equals_ignoring_case(setting.pattern, "host"))
      options.program.host_speed *= setting.value;
    else
      options.speed_ups.push_back(
          resolve_speed_up(setting, scenario.platform,
                           kind == WorkloadKind::LiveProgram ? std::nullopt : std::optional(as_strings(kernels))));
  }
  if (options.seed)
    draw_bandwidths(scenario.platform, *options.seed);
}

double speed_up_of(const std::vector<SpeedUp>& speed_ups, std::string_view kernel, const std::string& worker) {
  double factor = 1;
  for (const SpeedUp& speed_up : speed_ups)
    if (matches_wildcard(speed_up.worker, worker) && matches_wildcard(speed_up.kernel, std::string(kernel)))
      factor *= speed_up.factor;
  return factor;
}

} // namespace nodetwin

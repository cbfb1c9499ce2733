#include "replay/streams/live/kernel_times.hpp"

#include "replay/streams/runtime/device_costs.hpp"
#include "simplatform/base/statistics.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/sheets/data_sheets.hpp"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace nodetwin {

namespace {

/// "ns::scale<float>" also answers to "ns::scale" and "scale".
bool names_kernel(const std::string& pattern, const std::string& name) {
  const std::string plain = name.substr(0, name.find('<'));
  const std::size_t scope = plain.rfind("::");
  return matches_wildcard(pattern, name) || matches_wildcard(pattern, plain) ||
         (scope != std::string::npos && matches_wildcard(pattern, plain.substr(scope + 2)));
}

/// Profilers differ in blanks, and in casts before a template's numbers.
std::string comparable_name(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool is_cast = name[at] == '(' && !plain.empty() && (plain.back() == '<' || plain.back() == ',') &&
                         name.find(')', at) != std::string_view::npos;
    if (is_cast)
      at = name.find(')', at);
    else if (name[at] != ' ')
      plain += name[at];
  }
  return plain;
}

} // namespace

GivenKernel parse_given_kernel(const std::string& text, const Location& where) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw InputError(where,
                     fmt::format("{} is not NAME=TIME or NAME=TIME/block, such as 'stencil*=4ns/block'", quote(text)));
  std::string time = to_lower(trim(std::string_view(text).substr(equals + 1)));
  GivenKernel given{std::string(without_signature(trim(std::string_view(text).substr(0, equals)))), 0,
                    time.ends_with("/block")};
  given.seconds = parse_seconds(given.is_per_block ? time.substr(0, time.rfind('/')) : time, where);
  return given;
}

KernelTimes::KernelTimes(std::vector<GivenKernel> given, const Job* recorded, const KernelModels& models)
    : given_(std::move(given)), is_used_(given_.size(), false), predictor_(models) {
  if (recorded == nullptr)
    return;
  const Program& program = recorded->programs.front();
  recorded_model_ = program.devices.front().record.model;
  is_from_hardware_ = program.profiler != Profiler::None;
  std::map<std::uint32_t, Grids*> by_label;
  for (const ProgramOp& op : program.ops)
    if (op.kind == StepKind::Kernel) {
      Grids*& grids = by_label[op.label];
      if (grids == nullptr)
        grids = &recorded_[comparable_name(recorded->names.names()[op.label])];
      (*grids)[op.blocks].seconds.push_back(op.seconds);
    }
  for (auto& [name, grids] : recorded_)
    for (auto& [blocks, launches] : grids)
      launches.median_s = quantile(launches.seconds, 0.5);
}

std::uint32_t KernelTimes::add(const std::string& name) {
  Kernel& kernel = kernels_.emplace_back(Kernel{name});
  // An exact name wins over a pattern, and a later pattern over an earlier one.
  for (std::size_t index = 0; index < given_.size(); ++index) {
    const auto is_exact = [](const GivenKernel* given) {
      return given != nullptr && given->pattern.find('*') == std::string::npos;
    };
    if (!names_kernel(given_[index].pattern, name))
      continue;
    is_used_[index] = true;
    if (is_exact(&given_[index]) || !is_exact(kernel.given))
      kernel.given = &given_[index];
  }
  if (const auto found = recorded_.find(comparable_name(name)); found != recorded_.end())
    kernel.grids = &found->second;
  return static_cast<std::uint32_t>(kernels_.size() - 1);
}

double KernelTimes::from_recording(const Kernel& kernel, std::uint64_t blocks, const Host& device) {
  if (other_model_.empty() && !recorded_model_.empty() && !device.model.empty() &&
      !is_same_gpu(recorded_model_, device.model))
    other_model_ = device.model;
  Grids& grids = *kernel.grids;
  const auto above = grids.lower_bound(blocks);
  if (above != grids.end() && above->first == blocks) {
    Launches& launches = above->second;
    return launches.next < launches.seconds.size() ? launches.seconds[launches.next++] : launches.median_s;
  }
  if (above != grids.end() && above != grids.begin()) {
    const auto below = std::prev(above);
    return std::lerp(below->second.median_s, above->second.median_s,
                     static_cast<double>(blocks - below->first) / static_cast<double>(above->first - below->first));
  }
  // Time goes with the grid, once that fills the device.
  ++extrapolated_;
  const auto& [nearest_blocks, nearest] = above != grids.end() ? *above : *grids.rbegin();
  const double filling = call_costs_of(device).multiprocessors;
  return nearest.median_s * std::max(static_cast<double>(blocks), filling) /
         std::max(static_cast<double>(nearest_blocks), filling);
}

std::optional<double> KernelTimes::next_seconds(std::uint32_t id, std::uint64_t blocks, const Host& device) {
  const Kernel& kernel = kernels_[id];
  if (kernel.given != nullptr)
    return kernel.given->seconds * (kernel.given->is_per_block ? static_cast<double>(blocks) : 1);
  if (kernel.grids != nullptr)
    return from_recording(kernel, blocks, device);
  const std::optional<Prediction> modelled = predictor_.predict(kernel.name, device.name, blocks);
  extrapolated_ += modelled && modelled->extrapolated ? 1 : 0;
  return modelled ? std::optional(modelled->seconds) : std::nullopt;
}

void KernelTimes::add_warnings(Warnings& warnings) const {
  for (std::size_t index = 0; index < given_.size(); ++index)
    if (!is_used_[index])
      warnings.push_back(
          fmt::format("--kernel {} matches no kernel that the program launched", quote(given_[index].pattern)));
  if (extrapolated_ > 0)
    warnings.push_back(fmt::format(
        "{} launches have a grid outside those that were recorded; their times are scaled by the number of blocks",
        extrapolated_));
  if (!other_model_.empty())
    warnings.push_back(fmt::format(
        "the kernels' times were recorded on {}, and this platform has {}; scale them with --set '*.speed=FACTOR'",
        quote(recorded_model_), quote(other_model_)));
}

} // namespace nodetwin

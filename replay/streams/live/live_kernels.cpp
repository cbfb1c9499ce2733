#include "replay/streams/live/live_kernels.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace nodetwin {

namespace {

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

/// What CUPTI has added to a kernel's recorded time. It makes each block last longer, which shows once for each wave of
/// blocks, unless the kernel is bound by the rate at which blocks start. tests/benchmarks/short_blocks.cu measures it.
double tracing_s(const KernelGrid& grid, double multiprocessors, double recorded_s) {
  constexpr double for_each_wave_s = 55e-9;
  constexpr double between_starts_s = 80e-9;
  constexpr double resident_threads = 2048;
  constexpr double resident_blocks = 32;
  if (multiprocessors <= 0)
    return 0;
  const double blocks_each = static_cast<double>(grid.blocks) / multiprocessors;
  const double waves =
      blocks_each / std::min(resident_blocks, std::floor(resident_threads / std::max(1U, grid.threads)));
  return std::max(0.0, std::min(waves * for_each_wave_s, recorded_s - blocks_each * between_starts_s));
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

LiveKernels::LiveKernels(std::vector<GivenKernel> given, const Job* recorded)
    : given_(std::move(given)), is_used_(given_.size(), false), job_(recorded) {
  if (recorded == nullptr)
    return;
  const Program& program = recorded->programs.front();
  is_from_hardware_ = program.profiler != Profiler::None;
  std::map<std::uint32_t, Grids*> by_label;
  for (const ProgramOp& op : program.ops)
    if (op.kind == StepKind::Kernel) {
      Grids*& grids = by_label[op.label];
      if (grids == nullptr)
        grids = &recorded_[comparable_name(recorded->names.names()[op.label])];
      (*grids)[program.kernels[op.kernel].grid.blocks].ops.push_back(&op);
    }
  for (auto& [name, grids] : recorded_)
    for (auto& [blocks, launches] : grids) {
      std::vector<const ProgramOp*> by_time = launches.ops;
      std::ranges::stable_sort(by_time, {}, &ProgramOp::seconds);
      launches.median = by_time[(by_time.size() - 1) / 2];
    }
}

std::uint32_t LiveKernels::add(const Kernel& described) {
  Known& kernel = kernels_.emplace_back(Known{std::string(described.name), described});
  const std::string& name = kernel.name;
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

Kernel LiveKernels::recorded_kernel(const ProgramOp& op) const {
  const Program& program = job_->programs.front();
  Kernel kernel = program.kernel_of(op, job_->names.names());
  if (is_from_hardware_ && kernel.recorded)
    kernel.recorded->seconds -= tracing_s(kernel.grid, program.devices.front().gpu.signs.multiprocessors, op.seconds);
  return kernel;
}

Kernel LiveKernels::from_recording(Grids& grids, std::uint64_t blocks, const Host& device) {
  // A program that sizes its grid by the multiprocessors does the same work with another grid on another GPU.
  const double recorded_multiprocessors = job_->programs.front().devices.front().gpu.signs.multiprocessors;
  const double blocks_each = static_cast<double>(blocks) / multiprocessors_of(device);
  const auto blocks_there = static_cast<std::uint64_t>(blocks_each * recorded_multiprocessors);
  if (!grids.contains(blocks) && blocks_each == std::floor(blocks_each) && blocks_there > 0 &&
      grids.contains(blocks_there))
    blocks = blocks_there;

  const auto above = grids.lower_bound(blocks);
  if (above != grids.end() && above->first == blocks) {
    Launches& launches = above->second;
    return recorded_kernel(launches.next < launches.ops.size() ? *launches.ops[launches.next++] : *launches.median);
  }
  const auto& [nearest_blocks, nearest] = above != grids.end() ? *above : *grids.rbegin();
  Kernel kernel = recorded_kernel(*nearest.median);
  double& seconds = kernel.recorded->seconds;
  if (above != grids.end() && above != grids.begin()) {
    const auto& [fewer_blocks, below] = *std::prev(above);
    seconds =
        std::lerp(recorded_kernel(*below.median).recorded->seconds, seconds,
                  static_cast<double>(blocks - fewer_blocks) / static_cast<double>(nearest_blocks - fewer_blocks));
  } else {
    // Time goes with the grid, once that fills the device.
    ++extrapolated_;
    const double filling = recorded_multiprocessors > 0 ? recorded_multiprocessors : multiprocessors_of(device);
    seconds *= std::max(static_cast<double>(blocks), filling) / std::max(static_cast<double>(nearest_blocks), filling);
  }
  kernel.grid.blocks = blocks;
  kernel.flops = kernel.bytes = 0;
  return kernel;
}

Kernel LiveKernels::next_launch(std::uint32_t number, const KernelGrid& grid, const Host& device) {
  const Known& known = kernels_[number];
  Kernel kernel = known.habits;
  kernel.grid = grid;
  if (known.given != nullptr)
    kernel.given_s = known.given->seconds * (known.given->is_per_block ? static_cast<double>(grid.blocks) : 1);
  else if (known.grids != nullptr)
    kernel = from_recording(*known.grids, grid.blocks, device);
  kernel.name = known.name;
  kernel.number = number;
  kernel.model_size = grid.blocks;
  return kernel;
}

void LiveKernels::add_warnings(Warnings& warnings) const {
  for (std::size_t index = 0; index < given_.size(); ++index)
    if (!is_used_[index])
      warnings.push_back(
          fmt::format("--kernel {} matches no kernel that the program launched", quote(given_[index].pattern)));
  if (extrapolated_ > 0)
    warnings.push_back(fmt::format(
        "{} launches have a grid outside those that were recorded; their times are scaled by the number of blocks",
        extrapolated_));
}

} // namespace nodetwin

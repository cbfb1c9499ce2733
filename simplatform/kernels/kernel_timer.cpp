#include "simplatform/kernels/kernel_timer.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/kernels/carry.hpp"
#include "simplatform/kernels/estimate.hpp"

#include <algorithm>

namespace nodetwin {

namespace {

bool is_recording_gpu(const RecordedGpu& recorded, const Host& host) {
  if (!recorded.sheets.empty() && host.gpu.memory_Bps > 0)
    return std::ranges::any_of(recorded.sheets, [&](const Gpu& sheet) { return is_same_model(sheet, host.gpu); });
  const GpuSigns& signs = recorded.signs;
  const bool counts_differ =
      signs.multiprocessors > 0 && host.gpu.multiprocessors > 0 && signs.multiprocessors != host.gpu.multiprocessors;
  return !signs.model.empty() && equals_ignoring_case(signs.model, host.model) && !counts_differ;
}

/// A kernel that was seen beside others took less room than its grid suggests, and keeps that allowance.
double carried_room(const Kernel& kernel, const Gpu& source, const Host& host) {
  const double recorded_room = kernel.recorded->room;
  if (adapts_its_grid(kernel, source))
    return recorded_room;
  const double allowance = recorded_room / room_of(kernel.grid, source.multiprocessors);
  return std::min(1.0, allowance * room_of(kernel.grid, multiprocessors_of(host)));
}

} // namespace

double multiprocessors_of(const Host& host) {
  constexpr double usual_multiprocessors = 132;
  return host.gpu.multiprocessors > 0 ? host.gpu.multiprocessors : usual_multiprocessors;
}

bool SpeedUp::applies_to(const Kernel& described) const {
  if (subject == Subject::Kernels)
    return names_kernel(kernel, described.name);
  return subject == Subject::Family && family_named(kernel) == described.family;
}

void KernelTime::speed_up(double factor) {
  seconds /= factor;
  if (range)
    range = {range->low_s / factor, range->high_s / factor};
}

KernelTimer::KernelTimer(const KernelModels& models, KernelOptions options)
    : predictor_(models), options_(std::move(options)) {}

double KernelTimer::speed_up(const Kernel& kernel, const Host& host) const {
  if (options_.speed_ups.empty())
    return 1;
  const auto [known, is_new] = speed_ups_.try_emplace({&host, kernel.number}, 1);
  if (is_new)
    for (const SpeedUp& setting : options_.speed_ups)
      if (matches_wildcard(setting.worker, host.name) && setting.applies_to(kernel))
        known->second *= setting.factor;
  return known->second;
}

Grounds KernelTimer::grounds_for(const RecordedGpu& recorded, const Host& host) const {
  if (options_.keeps_recorded_times || is_recording_gpu(recorded, host))
    return Grounds::Recorded;
  const bool knows_both = !recorded.sheets.empty() && recorded.sheets.front().has_rates() && host.gpu.has_rates();
  return knows_both ? Grounds::Carried : Grounds::Unknown;
}

KernelTime KernelTimer::recorded_time(const Kernel& kernel, const Host& host) const {
  const RecordedTime& recorded = *kernel.recorded;
  const Grounds grounds = grounds_for(*recorded.gpu, host);
  if (grounds != Grounds::Carried)
    return {.grounds = grounds, .seconds = recorded.seconds, .room = recorded.room};
  const Gpu& source = recorded.gpu->sheets.front();
  const CarriedTime carried = carry_kernel(kernel, recorded.seconds, source, host.gpu);
  return {grounds, carried.seconds, carried.range, carried_room(kernel, source, host), carried.knows_its_work};
}

KernelTime KernelTimer::blas_time(const BlasWork& work, const Host& host) const {
  const auto [known, is_new] = blas_times_.try_emplace({&host, work});
  if (is_new) {
    const BlasTime estimate = estimate_blas(work, host.gpu);
    known->second = {Grounds::Estimated, estimate.seconds, estimate.range, estimate.room, true, {},
                     estimate.launches,  estimate.evidence};
  }
  return known->second;
}

std::optional<KernelTime> KernelTimer::unscaled_time(const Kernel& kernel, const Host& host) const {
  if (kernel.recorded && !kernel.given_s)
    return recorded_time(kernel, host);
  const double room = room_of(kernel.grid, multiprocessors_of(host));
  if (kernel.given_s)
    return KernelTime{.grounds = Grounds::Given, .seconds = *kernel.given_s, .room = room};
  if (kernel.blas != nullptr && host.gpu.has_rates())
    return blas_time(*kernel.blas, host);
  if (kernel.model_size)
    if (const auto model = predictor_.predict(kernel.name, host.name, *kernel.model_size, kernel.footprint))
      return KernelTime{Grounds::Model, model->seconds, model->range, room, true, *model};
  // A kernel that was imported runs only where its runtime had it.
  if (kernel.flops <= 0 || !host.estimates_kernels || predictor_.is_imported(kernel.name))
    return std::nullopt;
  const std::optional<EstimatedTime> estimate = estimate_kernel(kernel, host.gpu);
  if (!estimate)
    return std::nullopt;
  return KernelTime{Grounds::Estimated, estimate->seconds, estimate->range, room, true};
}

std::optional<KernelTime> KernelTimer::time(const Kernel& kernel, const Host& host) const {
  std::optional<KernelTime> time = unscaled_time(kernel, host);
  if (!time)
    return std::nullopt;
  time->speed_up(speed_up(kernel, host));
  if (time->range && options_.lean != Lean::Likely)
    time->seconds = options_.lean == Lean::Low ? time->range->low_s : time->range->high_s;
  return time;
}

} // namespace nodetwin

#include "replay/study/learn.hpp"

#include "replay/study/copy_slowness.hpp"
#include "replay/tasks/graph/statistics.hpp"
#include "replay/tasks/runtime/workers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace nodetwin {

namespace {

struct SizeTimings {
  double flops = 0;
  std::vector<double> first_calls{}; ///< One for each device of each trace.
  std::vector<double> later_calls{};
};

using SizeKey = std::pair<std::uint64_t, std::optional<std::uint32_t>>;
/// By (kernel, device), then by (bytes, footprint).
using KernelTimings = std::map<std::pair<std::string, std::string>, std::map<SizeKey, SizeTimings>>;

KernelModel* find_kernel_model(KernelModels& kernels, std::string_view kernel, std::string_view device) {
  const auto found = std::ranges::find_if(
      kernels.models, [&](const KernelModel& model) { return model.kernel == kernel && model.device == device; });
  return found == kernels.models.end() ? nullptr : &*found;
}

void gather_timings(const Workload& trace, const Workers& workers, KernelModels& kernels, KernelTimings& timings) {
  if (!trace.recording)
    throw InputError({trace.source}, "this is not a trace; learning needs StarPU's tasks.rec");
  const Recording& recording = *trace.recording;
  if (recording.devices > workers.devices)
    throw InputError({trace.source}, fmt::format("the trace ran on {} devices, and the platform has {}",
                                                 recording.devices, workers.devices));
  std::vector<TaskId> by_start;
  for (TaskId task = 0; task < trace.tasks.size(); ++task)
    if (trace.tasks[task].kind == TaskKind::Compute && !trace.kernel_of(task).empty())
      by_start.push_back(task);
  std::ranges::stable_sort(by_start, {}, [&](TaskId task) { return recording.runs[task].start_s; });

  // By kernel and device, all the cores counting as one.
  std::map<std::pair<std::uint32_t, std::size_t>, KernelTimings::mapped_type*> called;
  for (const TaskId task : by_start) {
    const RecordedRun& run = recording.runs[task];
    const TaskType& type = trace.types[trace.tasks[task].type];
    const auto [sizes, is_first] =
        called.emplace(std::pair(type.kernel, run.on_device ? run.index : workers.devices), nullptr);
    if (is_first) {
      // A host's own model would hide one for its kind, so that is the one to update.
      const std::string kernel(trace.kernel_of(task));
      const std::string host = run.on_device ? workers.all[run.index].name : "CPU0";
      const bool has_own = run.on_device && find_kernel_model(kernels, kernel, host) != nullptr;
      sizes->second = &timings[{kernel, has_own ? host : std::string(to_string(host_kind(host)))}];
    }
    SizeTimings& size = (*sizes->second)[{type.bytes, type.footprint}];
    size.flops = type.flops;
    (is_first ? size.first_calls : size.later_calls).push_back(run.end_s - run.start_s);
  }
}

/// Returns the model with only what these timings gave.
KernelModel update_model(KernelModel& model, const std::map<SizeKey, SizeTimings>& sizes) {
  std::erase_if(model.history, [&](const KernelSample& old) {
    const auto next = sizes.lower_bound({old.bytes, std::nullopt});
    return next != sizes.end() && next->first.first == old.bytes;
  });
  const auto kept_samples = std::ssize(model.history);
  std::vector<double> surcharges;
  for (const auto& [key, size] : sizes) {
    const std::vector<double> kept = without_outliers(size.later_calls.empty() ? size.first_calls : size.later_calls);
    const double mean_s = boost::math::statistics::mean(kept);
    const double deviation_s = std::sqrt(boost::math::statistics::variance(kept));
    model.history.push_back({key.second, key.first, size.flops, mean_s, deviation_s, kept.size()});
    for (const double first_s : size.first_calls)
      surcharges.push_back(first_s > mean_s + 3 * deviation_s ? first_s - mean_s : 0);
  }
  model.first_call_s = median_of(surcharges);
  model.origin = Origin::Measured;
  KernelModel learned = model;
  learned.history.erase(learned.history.begin(), learned.history.begin() + kept_samples);
  std::ranges::stable_sort(model.history, {}, &KernelSample::bytes);
  fit_regressions(model);
  return learned;
}

Overheads overheads_of(const Workload& trace, const Platform& platform, Warnings& warnings) {
  Overheads overheads = trace.recording->overheads;
  if (trace.recording->devices == 0)
    return overheads;
  const std::filesystem::path paje = std::filesystem::path(trace.source).replace_filename("paje.trace");
  if (!std::filesystem::exists(paje)) {
    warnings.push_back(Location{trace.source}.describe(
        "no paje.trace lies beside it, so the speed of its copies was not learned, and any evictions went unseen"));
    return overheads;
  }
  const TraceCopies copies = read_paje_copies(paje);
  if (copies.has_evictions)
    warnings.push_back(Location{trace.source}.describe(
        "this run evicted, so its tasks' times hold waits and can be twice too long; learn from a run that has room"));
  overheads.copy_gb_s = copy_slowness_s(copies.lone, *trace.recording, platform);
  return overheads;
}

/// A cost that no trace shows stays as it is.
void update_overheads(Overheads& overheads, const std::vector<Overheads>& recorded) {
  for (const auto& [name, cost] : overhead_names) {
    std::vector<double> seen;
    for (const Overheads& of_trace : recorded)
      if (of_trace.*cost > 0)
        seen.push_back(of_trace.*cost);
    if (!seen.empty())
      overheads.*cost = median_of(seen);
  }
}

} // namespace

std::vector<KernelModel> learn(const Platform& platform, const std::vector<Workload>& traces, KernelModels& kernels,
                               Warnings& warnings) {
  const Workers workers = choose_workers(platform, Paths(platform), 0);
  KernelTimings timings;
  for (const Workload& trace : traces)
    gather_timings(trace, workers, kernels, timings);

  std::vector<KernelModel> learned;
  for (const auto& [key, sizes] : timings) {
    KernelModel* model = find_kernel_model(kernels, key.first, key.second);
    if (model == nullptr)
      model = &kernels.models.emplace_back(KernelModel{key.first, key.second});
    learned.push_back(update_model(*model, sizes));
  }
  std::vector<Overheads> recorded;
  recorded.reserve(traces.size());
  for (const Workload& trace : traces)
    recorded.push_back(overheads_of(trace, platform, warnings));
  update_overheads(kernels.overheads, recorded);
  return learned;
}

} // namespace nodetwin

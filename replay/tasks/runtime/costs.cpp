#include "replay/tasks/runtime/costs.hpp"

#include "replay/run/draws.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace nodetwin {

namespace {

/// The hosts that a model or a task's "seconds" single out by name.
std::set<std::string_view> singled_out_hosts(const KernelModels& kernels, const Workload& workload) {
  std::set<std::string_view> names;
  for (const KernelModel& model : kernels.models)
    names.insert(model.device);
  std::vector<bool> is_timed(workload.places.size(), false);
  for (const GivenSeconds& given : workload.seconds.items)
    is_timed[given.place] = true;
  for (PlaceId place = 0; place < is_timed.size(); ++place)
    if (is_timed[place])
      names.insert(workload.places[place]);
  return names;
}

} // namespace

Costs::Costs(Workers& workers, const Scenario& scenario, const Workload& workload)
    : workers_(workers), workload_(workload),
      uses_recording_(workload.recording && scenario.options.durations != Durations::Model) {
  form_groups(workers, scenario);
  resolve_places();
  fill_table(scenario);
  for (TaskId task = 0; task < workload.tasks.size(); ++task)
    if (workload.tasks[task].kind == TaskKind::Compute && !is_runnable(task))
      explain_unrunnable(task, scenario.kernels);
  if (scenario.options.seed) {
    NormalDraws draw(*scenario.options.seed);
    draws_.resize(workload.tasks.size());
    std::ranges::generate(draws_, [&] { return static_cast<float>(draw()); });
  }
}

/// Workers share a group if nothing that decides a duration tells them apart.
void Costs::form_groups(Workers& workers, const Scenario& scenario) {
  const std::set<std::string_view> singled_out = singled_out_hosts(scenario.kernels, workload_);
  std::map<std::string, std::uint32_t> groups;
  for (WorkerId id = 0; id < workers.all.size(); ++id) {
    const Host& host = *workers.hosts[id];
    const std::string_view identity =
        singled_out.contains(host.name) ? std::string_view(host.name) : to_string(host.kind());
    std::string traits = fmt::format("{} {} {} {} {} ", identity, host.speed_flops, host.memory_bytes,
                                     host.roofline.memory_Bps, host.roofline.peak_flops);
    for (const SpeedUp& speed_up : scenario.options.speed_ups)
      traits += matches_wildcard(speed_up.worker, host.name) ? 'y' : 'n';
    const auto [group, is_new] = groups.emplace(traits, groups.size());
    workers.all[id].group = group->second;
    if (is_new)
      group_hosts_.push_back(&host);
  }
  row_.resize(group_count());
}

void Costs::resolve_places() {
  std::map<std::string_view, Place> known;
  for (WorkerId id = 0; id < workers_.all.size(); ++id)
    known[workers_.all[id].name] = {.worker = id};
  for (const HostKind kind : {HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL})
    known[to_string(kind)] = {.kind = kind};
  places_.resize(workload_.places.size());
  for (PlaceId place = 1; place < places_.size(); ++place) {
    const auto found = known.find(workload_.places[place]);
    places_[place] = found != known.end() ? found->second : Place{.kind = HostKind::Other};
  }
}

double Costs::given_seconds(std::uint32_t type, const Host& host) const {
  const auto given_for = [&](std::string_view place) -> std::optional<double> {
    for (const GivenSeconds& given : workload_.seconds[type])
      if (workload_.places[given.place] == place)
        return given.seconds;
    return std::nullopt;
  };
  if (const std::optional<double> own = given_for(host.name))
    return *own;
  if (const std::optional<double> of_its_kind = given_for(to_string(host.kind())))
    return *of_its_kind;
  return given_for("").value_or(never);
}

/// A model wins over a roofline. A kernel that was imported runs only where its runtime had it.
std::optional<Prediction> Costs::predict_type(const Predictor& predictor, std::uint32_t id, const Host& host) const {
  const TaskType& type = workload_.types[id];
  const std::string_view kernel = workload_.kernels[type.kernel];
  if (!workload_.seconds[id].empty() || (type.timed_by_flops && host.has_given_speed))
    return std::nullopt;
  if (!type.timed_by_flops)
    if (const std::optional<Prediction> modelled = predictor.predict(kernel, host.name, type.bytes, type.footprint))
      return modelled;
  if (type.flops <= 0 || predictor.is_imported(kernel))
    return std::nullopt;
  const std::optional<double> estimate_s =
      estimate_seconds(host.roofline, {kernel, type.flops, type.bytes, type.numbers});
  return estimate_s ? std::optional(Prediction{.seconds = *estimate_s, .is_estimate = true}) : std::nullopt;
}

bool Costs::fits(std::uint32_t type, std::uint32_t group) const {
  const Host& host = *group_hosts_[group];
  const bool has_limit = is_device(host.kind()) && host.memory_bytes > 0;
  return !has_limit || workload_.types[type].bytes + workload_.types[type].scratch_bytes <= host.memory_bytes;
}

void Costs::fill_table(const Scenario& scenario) {
  for (std::size_t kernel = 0; kernel < workload_.kernels.size(); ++kernel)
    for (const Host* host : group_hosts_)
      speeds_.push_back(speed_up_of(scenario.options.speed_ups, workload_.kernels[kernel], host->name));

  const Predictor predictor(scenario.kernels);
  table_.reserve(workload_.types.size() * group_count());
  for (std::uint32_t id = 0; id < workload_.types.size(); ++id)
    for (std::uint32_t group = 0; group < group_count(); ++group) {
      const TaskType& type = workload_.types[id];
      const Host& host = *group_hosts_[group];
      const std::optional<Prediction> predicted = predict_type(predictor, id, host);
      prediction_ids_.push_back(predicted ? static_cast<std::uint32_t>(predictions_.size()) : no_prediction);
      double seconds = type.timed_by_flops ? type.flops / host.speed_flops : given_seconds(id, host);
      if (predicted)
        seconds = predictions_.emplace_back(*predicted).seconds;
      const bool can_run = seconds < never && fits(id, group);
      // A sum of longer ones could overflow; a run that reaches the limit is refused.
      table_.push_back(can_run ? std::min(seconds / speeds_[cell(type.kernel, group)], limits::seconds) : never);
    }
}

bool Costs::is_recorded_there(TaskId task, std::uint32_t group) const {
  return uses_recording_ && workload_.recording->runs[task].on_device == is_device(group_hosts_[group]->kind());
}

double Costs::own_duration(TaskId id, std::uint32_t group) const {
  const Task& task = workload_.tasks[id];
  if (!places_[task.on].admits(group_hosts_[group]->kind()))
    return never;
  if (!is_recorded_there(id, group) || !fits(task.type, group))
    return table_[cell(task.type, group)];
  const RecordedRun& run = workload_.recording->runs[id];
  return (run.end_s - run.start_s) / speeds_[cell(workload_.types[task.type].kernel, group)];
}

std::span<const double> Costs::own_durations(TaskId task) const {
  for (std::uint32_t group = 0; group < group_count(); ++group)
    row_[group] = own_duration(task, group);
  return row_;
}

const Prediction* Costs::prediction(TaskId task, std::uint32_t group) const {
  const std::uint32_t id = prediction_ids_[cell(workload_.tasks[task].type, group)];
  return id == no_prediction || is_recorded_there(task, group) ? nullptr : &predictions_[id];
}

bool Costs::rests_on_placeholder(TaskId task, std::uint32_t group) const {
  const TaskType& type = workload_.types[workload_.tasks[task].type];
  const Host& host = *group_hosts_[group];
  return type.timed_by_flops && type.flops > 0 && host.speed_flops == placeholder_flops && !host.has_given_speed &&
         prediction(task, group) == nullptr;
}

double Costs::drawn(TaskId task, std::uint32_t group) const {
  const Prediction* model = prediction(task, group);
  const double expected_s = group_duration(task, group);
  if (model == nullptr || model->seconds <= 0)
    return expected_s;
  return expected_s * lognormal_factor(model->deviation_s / model->seconds, draws_[task]);
}

bool Costs::is_runnable(TaskId task) const {
  if (const WorkerId bound = bound_worker(task); bound != no_worker)
    return duration(task, bound) < never;
  return std::ranges::any_of(durations(task), [](double seconds) { return seconds < never; });
}

} // namespace nodetwin

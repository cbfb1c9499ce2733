#include "replay/tasks/runtime/costs.hpp"

#include "replay/tasks/runtime/draws.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <set>

namespace nodetwin {

Costs::Costs(Crew& crew, const KernelModels& kernels, const Workload& workload, const ReplayOptions& options)
    : crew_(crew), workload_(workload),
      recorded_(workload.recording && options.durations.value_or(Durations::Recorded) == Durations::Recorded) {
  form_groups(crew, kernels, options);
  resolve_places();
  fill_table(kernels, options);
  for (TaskId task = 0; task < workload.tasks.size(); ++task)
    if (workload.tasks[task].kind == TaskKind::Compute)
      require_runnable(task);
  if (options.seed) {
    NormalDraws draw(*options.seed);
    draws_.resize(workload.tasks.size());
    std::ranges::generate(draws_, [&] { return static_cast<float>(draw()); });
  }
}

/// A worker that anything singles out by name gets a group of its own.
void Costs::form_groups(Crew& crew, const KernelModels& kernels, const ReplayOptions& options) {
  std::set<std::string, std::less<>> named;
  for (const KernelModel& model : kernels.models)
    named.insert(model.device);
  std::vector<bool> timed(workload_.places.size(), false);
  for (const GivenSeconds& given : workload_.seconds.items)
    timed[given.place] = true;
  for (PlaceId place = 0; place < timed.size(); ++place)
    if (timed[place])
      named.emplace(workload_.places[place]);

  std::map<std::string, std::uint32_t> groups;
  for (WorkerId id = 0; id < crew.workers.size(); ++id) {
    const Host& host = *crew.hosts[id];
    std::string key = fmt::format("{} {} {} ", named.contains(host.name) ? host.name : to_string(host.kind()),
                                  host.speed_flops, host.memory_bytes);
    for (const SpeedUp& speed_up : options.speed_ups)
      key += matches_wildcard(speed_up.worker, host.name) ? 'y' : 'n';
    const auto [group, is_new] = groups.emplace(key, groups.size());
    crew.workers[id].group = group->second;
    if (is_new) {
      group_leaders_.push_back(id);
      group_kinds_.push_back(host.kind());
    }
  }
  row_.resize(group_count());
}

void Costs::resolve_places() {
  std::map<std::string_view, WorkerId> ids;
  for (const Worker& worker : crew_.workers)
    ids.emplace(worker.name, ids.size());
  places_.resize(workload_.places.size());
  for (PlaceId place = 1; place < places_.size(); ++place) {
    const std::string_view name = workload_.places[place];
    if (const auto found = ids.find(name); found != ids.end()) {
      places_[place].worker = found->second;
      continue;
    }
    places_[place].kind = HostKind::Other;
    for (const HostKind kind : {HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL})
      if (name == to_string(kind))
        places_[place].kind = kind;
  }
}

/// A host's own figure wins over its kind's, and that over one for all.
double Costs::given_seconds(std::uint32_t type, const Host& host) const {
  double seconds = never;
  int best = 0;
  for (const GivenSeconds& given : workload_.seconds[type]) {
    const bool is_own = workload_.places[given.place] == host.name;
    const int match = is_own ? 3 : given.place == 0 ? 1 : places_[given.place].kind == host.kind() ? 2 : 0;
    if (match > best)
      std::tie(best, seconds) = std::pair(match, given.seconds);
  }
  return seconds;
}

bool Costs::fits(std::uint32_t type, std::uint32_t group) const {
  const std::uint64_t memory = crew_.hosts[group_leaders_[group]]->memory_bytes;
  return !is_device(group_kinds_[group]) || memory == 0 ||
         workload_.types[type].bytes + workload_.types[type].scratch_bytes <= memory;
}

void Costs::fill_table(const KernelModels& kernels, const ReplayOptions& options) {
  speeds_.assign(workload_.kernels.size() * group_count(), 1);
  for (const SpeedUp& speed_up : options.speed_ups)
    for (std::size_t cell = 0; cell < speeds_.size(); ++cell)
      if (matches_wildcard(speed_up.kernel, std::string(workload_.kernels[cell / group_count()])) &&
          matches_wildcard(speed_up.worker, crew_.workers[group_leaders_[cell % group_count()]].name))
        speeds_[cell] *= speed_up.factor;

  table_.reserve(workload_.types.size() * group_count());
  for (std::uint32_t id = 0; id < workload_.types.size(); ++id)
    for (std::uint32_t group = 0; group < group_count(); ++group) {
      const TaskType& type = workload_.types[id];
      const Host& host = *crew_.hosts[group_leaders_[group]];
      double seconds = type.timed_by_flops ? type.flops / host.speed_flops : given_seconds(id, host);
      prediction_ids_.push_back(no_prediction);
      if (!type.timed_by_flops && workload_.seconds[id].empty())
        if (const auto found =
                predict(kernels, workload_.kernels[type.kernel], host.name, type.bytes, type.footprint)) {
          prediction_ids_.back() = static_cast<std::uint32_t>(predictions_.size());
          predictions_.push_back(*found);
          seconds = found->seconds;
        }
      // A sum of longer ones could overflow; a run that reaches this is refused.
      if (seconds < never)
        seconds = std::min(seconds / speeds_[type.kernel * group_count() + group], limits::seconds);
      table_.push_back(fits(id, group) ? seconds : never);
    }
}

bool Costs::uses_recording(TaskId task, std::uint32_t group) const {
  return recorded_ && workload_.recording->runs[task].on_device == is_device(group_kinds_[group]);
}

double Costs::group_duration(TaskId id, std::uint32_t group) const {
  const Task& task = workload_.tasks[id];
  if (task.on != 0 && places_[task.on].kind.value_or(group_kinds_[group]) != group_kinds_[group])
    return never;
  if (!uses_recording(id, group) || !fits(task.type, group))
    return table_[task.type * group_count() + group];
  const RecordedRun& run = workload_.recording->runs[id];
  return (run.end_s - run.start_s) / speeds_[workload_.types[task.type].kernel * group_count() + group];
}

std::span<const double> Costs::durations(TaskId task) const {
  if (!recorded_ && workload_.tasks[task].on == 0)
    return {table_.data() + workload_.tasks[task].type * group_count(), group_count()};
  for (std::uint32_t group = 0; group < group_count(); ++group)
    row_[group] = group_duration(task, group);
  return row_;
}

const Prediction* Costs::prediction(TaskId task, std::uint32_t group) const {
  const std::uint32_t id = prediction_ids_[workload_.tasks[task].type * group_count() + group];
  return id == no_prediction || uses_recording(task, group) ? nullptr : &predictions_[id];
}

double Costs::actual(TaskId task, std::uint32_t group) const {
  const Prediction* model = draws_.empty() ? nullptr : prediction(task, group);
  const double expected = group_duration(task, group);
  if (model == nullptr || model->seconds <= 0)
    return expected;
  return expected * lognormal_factor(model->deviation_s / model->seconds, draws_[task]);
}

void Costs::require_runnable(TaskId id) const {
  const WorkerId bound = bound_worker(id);
  if (bound != no_worker ? duration(id, bound) < never
                         : std::ranges::any_of(durations(id), [](double seconds) { return seconds < never; }))
    return;

  const Task& task = workload_.tasks[id];
  const TaskType& type = workload_.types[task.type];
  const auto about_task = [&](const std::string& cause) {
    return workload_.where(id).describe(fmt::format("task {} {}", quote(workload_.task_names[id]), cause));
  };
  std::vector<std::string_view> allowed;
  bool fits_somewhere = true;
  for (std::uint32_t group = 0; group < group_count(); ++group)
    if (bound != no_worker ? crew_.workers[bound].group == group
                           : places_[task.on].kind.value_or(group_kinds_[group]) == group_kinds_[group]) {
      fits_somewhere = fits_somewhere && fits(task.type, group);
      if (const std::string_view kind = to_string(group_kinds_[group]); std::ranges::count(allowed, kind) == 0)
        allowed.push_back(kind);
    }
  const bool cores_would_help = crew_.spare_cores > 0 && (crew_.devices == crew_.workers.size() ||
                                                          host_kind(workload_.places[task.on]) == HostKind::Cpu);
  const std::string mend = !cores_would_help
                               ? ""
                               : fmt::format("; each device takes a core, and --cpus {} puts them all to work",
                                             crew_.workers.size() - crew_.devices + crew_.spare_cores);
  if (allowed.empty() && task.on != 0)
    throw InputError(about_task(
        fmt::format("must run on {}, which is not a worker here{}", quote(workload_.places[task.on]), mend)));
  if (allowed.empty())
    throw InputError(about_task("has no worker to run it" + mend));
  if (!fits_somewhere)
    throw InputError(about_task(fmt::format("needs {}, which does not fit in the memory of any worker that can run it",
                                            format_bytes(type.bytes + type.scratch_bytes))));
  if (!workload_.seconds[task.type].empty())
    throw InputError(about_task(
        fmt::format("has no worker that can run it: it gives no seconds for {}{}", fmt::join(allowed, " or "), mend)));
  throw NotCalibratedError(about_task(fmt::format(
      "has no model of kernel {} at {} bytes on {}. On the real machine, run 'nodetwin-calibrate kernels -o DIR'; or "
      "learn one from a trace with 'nodetwin learn'; or give the task its \"seconds\"",
      quote(workload_.kernel_of(id)), type.bytes, fmt::join(allowed, " or "))));
}

} // namespace nodetwin

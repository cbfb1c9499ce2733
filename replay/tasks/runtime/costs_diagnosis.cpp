#include "replay/tasks/runtime/costs.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace nodetwin {

namespace {

std::string missing_model_text(std::string_view kernel, std::uint64_t bytes, const std::string& kinds,
                               const KernelModels& kernels) {
  std::set<std::string> known;
  for (const KernelModel& model : kernels.models)
    known.insert(model.kernel);
  const bool may_be_mistyped = !known.empty() && !known.contains(std::string(kernel));
  return fmt::format(
      "has no model of kernel {} at {} bytes on {}. {}On the real machine, run 'nodetwin-calibrate kernels -o DIR'; or "
      "learn one from a trace with 'nodetwin learn'; or give the task its \"seconds\". To estimate it from a data "
      "sheet, "
      "or to borrow another platform's models: 'nodetwin compose --from PLATFORM -o DIR' with --gpu MODEL or --kernels "
      "OTHER",
      quote(kernel), bytes, kinds,
      may_be_mistyped ? fmt::format("Is it mistyped? The platform knows {}. ", list_some({known.begin(), known.end()}))
                      : "");
}

} // namespace

void Costs::explain_unrunnable(TaskId id, const KernelModels& kernels) const {
  const Task& task = workload_.tasks[id];
  const TaskType& type = workload_.types[task.type];
  const auto about_task = [&](const std::string& cause) {
    return workload_.where(id).describe(fmt::format("task {} {}", quote(workload_.task_names[id]), cause));
  };

  const WorkerId bound = bound_worker(id);
  std::vector<std::string_view> allowed_kinds;
  bool fits_everywhere = true;
  for (std::uint32_t group = 0; group < group_count(); ++group) {
    const HostKind kind = group_hosts_[group]->kind();
    const bool is_allowed = bound != no_worker ? workers_.all[bound].group == group : places_[task.on].admits(kind);
    if (!is_allowed)
      continue;
    fits_everywhere = fits_everywhere && fits(task.type, group);
    if (std::ranges::count(allowed_kinds, to_string(kind)) == 0)
      allowed_kinds.push_back(to_string(kind));
  }

  const std::size_t cores = workers_.all.size() - workers_.devices;
  const bool cores_would_help =
      workers_.spare_cores > 0 && (cores == 0 || host_kind(workload_.places[task.on]) == HostKind::Cpu);
  const std::string remedy =
      cores_would_help
          ? fmt::format("; each device takes a core, and --cpus {} puts them all to work", cores + workers_.spare_cores)
          : "";
  const std::string kinds = fmt::to_string(fmt::join(allowed_kinds, " or "));
  if (allowed_kinds.empty() && task.on != 0)
    throw InputError(about_task(
        fmt::format("must run on {}, which is not a worker here{}", quote(workload_.places[task.on]), remedy)));
  if (allowed_kinds.empty())
    throw InputError(about_task("has no worker to run it" + remedy));
  if (!fits_everywhere)
    throw InputError(about_task(fmt::format("needs {}, which does not fit in the memory of any worker that can run it",
                                            format_bytes(type.bytes + type.scratch_bytes))));
  if (!workload_.seconds[task.type].empty())
    throw InputError(
        about_task(fmt::format("has no worker that can run it: it gives no seconds for {}{}", kinds, remedy)));
  throw NotCalibratedError(about_task(missing_model_text(workload_.kernel_of(id), type.bytes, kinds, kernels)));
}

} // namespace nodetwin

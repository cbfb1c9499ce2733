#pragma once

#include "replay/tasks/graph/workload.hpp"
#include "replay/tasks/runtime/crew.hpp"
#include "replay/tasks/runtime/options.hpp"
#include "simplatform/model/kernels.hpp"

namespace nodetwin {

/// Who can run each task, and for how long.
class Costs {
public:
  /// Sorts the crew into groups. Throws if a task has no model, or no worker that can run it.
  Costs(Crew& crew, const KernelModels& kernels, const Workload& workload, const ReplayOptions& options);

  std::size_t group_count() const { return group_leaders_.size(); }
  WorkerId bound_worker(TaskId task) const { return places_[workload_.tasks[task].on].worker; }

  /// Expected, by group; `never` where the group cannot run the task. Valid until the next call.
  std::span<const double> durations(TaskId task) const;
  double duration(TaskId task, WorkerId worker) const {
    const WorkerId bound = bound_worker(task);
    return bound == no_worker || bound == worker ? group_duration(task, crew_.workers[worker].group) : never;
  }

  /// What the task takes in this run: drawn from its spread if there is a seed.
  double actual(TaskId task, std::uint32_t group) const;
  /// What the model says; nothing for a duration that the workload gives.
  const Prediction* prediction(TaskId task, std::uint32_t group) const;

private:
  /// What a task's `on` means on this platform.
  struct Place {
    WorkerId worker = no_worker;
    std::optional<HostKind> kind{};
  };
  static constexpr std::uint32_t no_prediction = UINT32_MAX;

  void form_groups(Crew& crew, const KernelModels& kernels, const ReplayOptions& options);
  void resolve_places();
  void fill_table(const KernelModels& kernels, const ReplayOptions& options);
  double given_seconds(std::uint32_t type, const Host& host) const;
  bool fits(std::uint32_t type, std::uint32_t group) const;
  bool uses_recording(TaskId task, std::uint32_t group) const;
  double group_duration(TaskId task, std::uint32_t group) const;
  void require_runnable(TaskId task) const;

  const Crew& crew_;
  const Workload& workload_;
  bool recorded_;
  std::vector<WorkerId> group_leaders_;
  std::vector<HostKind> group_kinds_;
  std::vector<Place> places_;
  std::vector<double> table_;                 ///< By type, then group.
  std::vector<std::uint32_t> prediction_ids_; ///< Likewise.
  std::vector<Prediction> predictions_;
  std::vector<double> speeds_; ///< By kernel, then group.
  std::vector<float> draws_;   ///< By task: a standard normal variate.
  mutable std::vector<double> row_;
};

} // namespace nodetwin

#include "replay/report/analysis.hpp"

#include "replay/report/timeline.hpp"

#include <algorithm>

namespace nodetwin {

namespace {

double& idle_part(IdleTime& idle, IdleCause cause) {
  return idle.at(static_cast<std::size_t>(cause));
}

class ScheduleAnalyser {
public:
  explicit ScheduleAnalyser(const FinishedRun& run)
      : run_(run), runs_(run.schedule.runs), rows_(tasks_by_worker(run)), ahead_(runs_.size(), no_task) {
    for (const std::vector<TaskId>& row : rows_)
      for (std::size_t place = 1; place < row.size(); ++place)
        ahead_[row[place]] = row[place - 1];
  }

  std::vector<IdleTime> idle_times() const {
    std::vector<IdleTime> workers;
    for (const std::vector<TaskId>& row : rows_) {
      IdleTime& idle = workers.emplace_back();
      for (const TaskId task : row)
        add_wait(idle, end_of(ahead_[task]), task);
      idle_part(idle, IdleCause::NoWork) = run_.schedule.makespan_s - end_of(row.empty() ? no_task : row.back());
    }
    return workers;
  }

  CriticalPath critical_path() const {
    TaskId last = no_task;
    for (const TaskId task : run_.workload.order)
      if (runs_[task].end_s <= run_.schedule.makespan_s && runs_[task].end_s >= end_of(last))
        last = task;
    CriticalPath path;
    double* kind_of_work = &path.running_s;
    for (TaskId task = last; task != no_task;) {
      const TaskRun& ran = runs_[task];
      (ran.worker == no_worker ? idle_part(path.waits, IdleCause::Data) : *kind_of_work) += ran.end_s - ran.start_s;
      if (ran.worker != no_worker || ran.end_s > ran.start_s)
        path.tasks.push_back(task);
      const TaskId predecessor = last_predecessor(task);
      const bool was_queued = end_of(ahead_[task]) > end_of(predecessor);
      const TaskId before = was_queued ? ahead_[task] : predecessor;
      add_wait(path.waits, end_of(before), task);
      kind_of_work = was_queued ? &path.queued_s : &path.running_s;
      task = before;
    }
    std::ranges::reverse(path.tasks);
    return path;
  }

private:
  double end_of(TaskId task) const { return task == no_task ? 0 : runs_[task].end_s; }

  TaskId last_predecessor(TaskId task) const {
    const std::span<const TaskId> before = run_.workload.predecessors[task];
    return before.empty() ? no_task : std::ranges::max(before, {}, [&](TaskId other) { return runs_[other].end_s; });
  }

  /// Divides the time from `now_s` to the task's start among the causes.
  void add_wait(IdleTime& idle, double now_s, TaskId task) const {
    const TaskRun& ran = runs_[task];
    const auto until = [&](double time_s, IdleCause cause) {
      const double next_s = std::max(now_s, std::min(time_s, ran.start_s));
      idle_part(idle, cause) += next_s - now_s;
      now_s = next_s;
    };
    if (const TaskId before = last_predecessor(task); before != no_task) {
      const bool is_copy = runs_[before].worker == no_worker;
      until(is_copy ? runs_[before].start_s : runs_[before].end_s, IdleCause::Dependencies);
      until(runs_[before].end_s, IdleCause::Data);
    }
    until(ran.ready_s, IdleCause::Overhead);
    until(ran.taken_s, IdleCause::Scheduler);
    const Overheads& overheads = run_.scenario.kernels.overheads;
    const bool on_device = ran.worker != no_worker && run_.schedule.workers[ran.worker].is_device;
    until(ran.start_s - (on_device ? overheads.gpu_task_s : overheads.cpu_task_s), IdleCause::Data);
    until(ran.start_s, IdleCause::Overhead);
  }

  const FinishedRun& run_;
  const std::vector<TaskRun>& runs_;
  std::vector<std::vector<TaskId>> rows_;
  std::vector<TaskId> ahead_; ///< By task: the one that its worker ran just before.
};

} // namespace

Analysis analyse(const FinishedRun& run) {
  const ScheduleAnalyser analyser(run);
  return {analyser.idle_times(), analyser.critical_path()};
}

} // namespace nodetwin

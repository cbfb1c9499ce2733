#include "replay/report/analysis.hpp"

#include "replay/report/timeline.hpp"

#include <algorithm>

namespace nodetwin {

namespace {

class ScheduleAnalyser {
public:
  explicit ScheduleAnalyser(const FinishedRun& run)
      : run_(run), runs_(run.schedule.runs), rows_(tasks_by_worker(run.schedule)), free_s_(runs_.size()) {
    for (const std::vector<TaskId>& row : rows_)
      for (std::size_t place = 1; place < row.size(); ++place)
        free_s_[row[place]] = runs_[row[place - 1]].end_s;
  }

  std::vector<IdleTime> idle_times() const {
    std::vector<IdleTime> workers;
    for (const std::vector<TaskId>& row : rows_) {
      IdleTime& idle = workers.emplace_back();
      const auto add = [&](IdleCause cause, double seconds) { idle.at(static_cast<std::size_t>(cause)) += seconds; };
      for (const TaskId task : row) {
        const TaskRun& ran = runs_[task];
        double now_s = free_s_[task];
        const auto until = [&](double time_s, IdleCause cause) {
          const double next_s = std::max(now_s, std::min(time_s, ran.start_s));
          add(cause, next_s - now_s);
          now_s = next_s;
        };
        if (const TaskId before = last_predecessor(task); before != no_task) {
          const bool is_copy = runs_[before].worker == no_worker;
          until(is_copy ? runs_[before].ready_s : runs_[before].end_s, IdleCause::Dependencies);
          until(runs_[before].end_s, IdleCause::Data);
        }
        until(ran.ready_s, IdleCause::Overhead);
        until(ran.taken_s, IdleCause::Scheduler);
        until(ran.start_s - overhead_s(task), IdleCause::Data);
        until(ran.start_s, IdleCause::Overhead);
      }
      add(IdleCause::NoWork, run_.schedule.makespan_s - (row.empty() ? 0 : runs_[row.back()].end_s));
    }
    return workers;
  }

  CriticalPath critical_path() const {
    TaskId last = no_task;
    for (const TaskId task : run_.workload.order)
      if (runs_[task].end_s <= run_.schedule.makespan_s && (last == no_task || runs_[task].end_s >= runs_[last].end_s))
        last = task;
    CriticalPath path;
    for (TaskId task = last; task != no_task;) {
      const TaskRun& ran = runs_[task];
      const TaskId before = last_predecessor(task);
      path.overhead_s += ran.ready_s - (before == no_task ? 0 : runs_[before].end_s);
      if (ran.worker == no_worker) {
        path.data_s += ran.end_s - ran.ready_s;
      } else {
        const double turn_s = std::max(ran.taken_s, free_s_[task]);
        const double loaded_s = std::max(turn_s, ran.start_s - overhead_s(task));
        path.queued_s += turn_s - ran.ready_s;
        path.data_s += loaded_s - turn_s;
        path.overhead_s += ran.start_s - loaded_s;
        path.running_s += ran.end_s - ran.start_s;
      }
      if (ran.worker != no_worker || ran.end_s > ran.ready_s)
        path.tasks.push_back(task);
      task = before;
    }
    std::ranges::reverse(path.tasks);
    return path;
  }

private:
  TaskId last_predecessor(TaskId task) const {
    const std::span<const TaskId> before = run_.workload.predecessors[task];
    return before.empty() ? no_task : std::ranges::max(before, {}, [&](TaskId other) { return runs_[other].end_s; });
  }

  double overhead_s(TaskId task) const {
    const Overheads& overheads = run_.scenario.kernels.overheads;
    return run_.schedule.workers[runs_[task].worker].is_device ? overheads.gpu_task_s : overheads.cpu_task_s;
  }

  const FinishedRun& run_;
  const std::vector<TaskRun>& runs_;
  std::vector<std::vector<TaskId>> rows_;
  std::vector<double> free_s_; ///< By task: when its worker ended the one before.
};

} // namespace

Analysis analyse(const FinishedRun& run) {
  const ScheduleAnalyser analyser(run);
  return {analyser.idle_times(), analyser.critical_path()};
}

} // namespace nodetwin

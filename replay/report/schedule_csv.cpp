#include "replay/report/escape.hpp"
#include "replay/report/traces.hpp"

#include <fmt/core.h>

namespace nodetwin {

void write_schedule_csv(std::ostream& out, const FinishedRun& run) {
  out << "task,kernel,worker,ready_s,start_s,end_s\n";
  for (TaskId task = 0; task < run.schedule.runs.size(); ++task)
    if (const TaskRun& ran = run.schedule.runs[task]; ran.worker != no_worker)
      out << fmt::format("{},{},{},{},{},{}\n", csv_cell(run.workload.task_names[task]),
                         csv_cell(run.workload.kernel_of(task)), run.schedule.workers[ran.worker].name, ran.ready_s,
                         ran.start_s, ran.end_s);
}

} // namespace nodetwin

#include "replay/study/headline.hpp"

namespace nodetwin {

Json headline_json(const Schedule& schedule) {
  Json json{{"scheduler", schedule.scheduler},
            {"makespan_s", schedule.makespan_s},
            {"lower_bound_s", schedule.lower_bound_s()},
            {"tasks", schedule.tasks},
            {"transfers", schedule.transfer_count},
            {"bytes_moved", schedule.bytes_moved},
            {"extrapolated_tasks", schedule.extrapolated_tasks}};
  if (schedule.flops > 0 && schedule.makespan_s > 0)
    json["flop_per_s"] = schedule.flops / schedule.makespan_s;
  return json;
}

} // namespace nodetwin

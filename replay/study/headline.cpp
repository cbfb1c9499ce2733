#include "replay/study/headline.hpp"

namespace nodetwin {

Json headline_json(const Summary& summary) {
  Json json{{"scheduler", summary.scheduler},
            {"makespan_s", summary.makespan_s},
            {"lower_bound_s", summary.lower_bound_s()},
            {"tasks", summary.tasks},
            {"transfers", summary.transfers},
            {"bytes_moved", summary.bytes_moved},
            {"extrapolated_tasks", summary.extrapolated_tasks},
            {"first_calls_s", summary.first_calls_s}};
  if (summary.flops > 0 && summary.makespan_s > 0)
    json["flop_per_s"] = summary.flops / summary.makespan_s;
  if (summary.real_span_s)
    json["real_span_s"] = *summary.real_span_s;
  json["bound"] = summary.bound;
  json["notes"] = summary.notes;
  json["warnings"] = summary.warnings;
  return json;
}

} // namespace nodetwin

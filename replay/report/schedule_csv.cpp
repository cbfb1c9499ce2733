#include "replay/report/escape.hpp"
#include "replay/report/traces.hpp"

#include <fmt/format.h>

namespace nodetwin {

void write_schedule_csv(std::ostream& out, const Run& run) {
  const Timeline& timeline = run.timeline;
  out << "task,kernel,worker,ready_s,start_s,end_s\n";
  for (const Span& span : timeline.spans) {
    if (span.track == no_track)
      continue;
    const Track& track = timeline.tracks[span.track];
    if (track.kind == TrackKind::Device || track.kind == TrackKind::Core)
      out << fmt::format("{},{},{},{},{},{}\n", csv_cell(timeline.names[span.name]),
                         csv_cell(timeline.labels.names()[span.label]), track.name, span.ready_s, span.start_s,
                         span.end_s);
  }
}

} // namespace nodetwin

#include "replay/run/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

namespace nodetwin {

std::vector<Lane> lanes_of(const Timeline& timeline) {
  const std::vector<Span>& spans = timeline.spans;
  std::vector<std::vector<SpanId>> by_track(timeline.tracks.size());
  for (SpanId span = 0; span < spans.size(); ++span)
    if (spans[span].track != no_track)
      by_track[spans[span].track].push_back(span);

  std::vector<Lane> lanes;
  for (TrackId track = 0; track < by_track.size(); ++track) {
    const std::string& name = timeline.tracks[track].name;
    std::ranges::stable_sort(by_track[track], {},
                             [&](SpanId span) { return std::pair(spans[span].start_s, spans[span].end_s); });
    using FreeAt = std::pair<double, std::size_t>;
    std::priority_queue<FreeAt, std::vector<FreeAt>, std::greater<>> free_at;
    free_at.emplace(0, lanes.size());
    lanes.push_back({name, track});
    for (const SpanId span : by_track[track]) {
      std::size_t lane = free_at.top().second;
      if (free_at.top().first <= spans[span].start_s + 1e-12) {
        free_at.pop();
      } else {
        lane = lanes.size();
        lanes.push_back({fmt::format("{} ({})", name, free_at.size() + 1), track});
      }
      lanes[lane].spans.push_back(span);
      free_at.emplace(spans[span].end_s, lane);
    }
  }
  return lanes;
}

} // namespace nodetwin

#include "replay/report/escape.hpp"
#include "replay/report/traces.hpp"

#include <fmt/format.h>

#include <cmath>

namespace nodetwin {

namespace {

/// The format's processes, which viewers show as groups of rows.
enum ChromeGroup : int { ChromeWorkers = 1, ChromeCopies, ChromeMemory, ChromeHost, ChromeRecorded };
constexpr std::array<std::string_view, 5> chrome_group_names{"Workers", "Copies", "Memory", "Host", "Recorded"};

int chrome_group(TrackKind kind) {
  constexpr std::array<ChromeGroup, 5> by_kind{ChromeWorkers, ChromeWorkers, ChromeCopies, ChromeHost, ChromeRecorded};
  return by_kind.at(static_cast<std::size_t>(kind));
}

/// Viewers count in nanoseconds. Rounding both ends there keeps neighbours from overlapping, which would hide one.
std::string chrome_times(const Span& span) {
  const double start_ns = std::round(span.start_s * 1e9);
  return fmt::format(R"("ts":{:.3f},"dur":{:.3f})", start_ns / 1e3, (std::round(span.end_s * 1e9) - start_ns) / 1e3);
}

std::string chrome_tags(const Timeline& timeline, const Span& span, int group) {
  if (span.tags != 0)
    return std::string(timeline.tags[span.tags]);
  const std::string name = inline_json(timeline.names[span.name]);
  if (group == ChromeCopies)
    return fmt::format(R"("cat":"copy","args":{{"data":{},"bytes":{}}})", name, span.bytes);
  return fmt::format(R"("cat":"{}","args":{{"task":{}}})", group == ChromeWorkers ? "task" : "span", name);
}

void write_chrome_lane(std::ostream& out, const Timeline& timeline, const Lane& lane, std::size_t row) {
  const int group = chrome_group(timeline.tracks[lane.track].kind);
  out << fmt::format(",\n"
                     R"({{"ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":{2}}}}},)"
                     R"({{"ph":"M","name":"thread_sort_index","pid":{0},"tid":{1},"args":{{"sort_index":{1}}}}})",
                     group, row, inline_json(lane.name));
  for (const SpanId id : lane.spans) {
    const Span& span = timeline.spans[id];
    const std::string_view shown = span.label != 0 ? timeline.labels.names()[span.label] : timeline.names[span.name];
    out << ",\n"
        << fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},{},{}}})", inline_json(shown), group, row,
                       chrome_times(span), chrome_tags(timeline, span, group));
  }
}

} // namespace

void write_chrome_trace(std::ostream& out, const Run& run) {
  const Timeline& timeline = run.timeline;
  out << '{' << timeline.trace_header << R"("displayTimeUnit":"ms","traceEvents":[)";
  for (int group = ChromeWorkers; group <= ChromeRecorded; ++group)
    out << fmt::format(R"({}{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})",
                       group == ChromeWorkers ? "\n" : ",\n", group, chrome_group_names.at(group - 1));
  // Perfetto takes a thread whose number is a process's for that process's main thread.
  std::size_t row = ChromeRecorded;
  for (const Lane& lane : lanes_of(timeline))
    write_chrome_lane(out, timeline, lane, ++row);
  for (const Counter& counter : timeline.counters)
    for (const Counter::Level& level : counter.levels)
      out << ",\n"
          << fmt::format(R"({{"ph":"C","name":"{}","pid":{},"ts":{:.3f},"args":{{"bytes":{}}}}})", counter.name,
                         int{ChromeMemory}, level.time_s * 1e6, level.bytes);
  out << "\n]}\n";
}

} // namespace nodetwin

#include "replay/report/escape.hpp"
#include "replay/report/traces.hpp"

#include <fmt/core.h>

#include <queue>
#include <set>

namespace nodetwin {

namespace {

/// An event's number in the trace is its place here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> paje_events{{
    {"DefineContainerType", "Alias string,Type string,Name string"},
    {"DefineStateType", "Alias string,Type string,Name string"},
    {"DefineVariableType", "Alias string,Type string,Name string,Color color"},
    {"DefineEntityValue", "Alias string,Type string,Name string,Color color"},
    {"CreateContainer", "Time date,Alias string,Type string,Container string,Name string"},
    {"DestroyContainer", "Time date,Type string,Name string"},
    {"PushState", "Time date,Container string,Type string,Value string,Task string"},
    {"PushState", "Time date,Container string,Type string,Value string,Data string"},
    {"PopState", "Time date,Container string,Type string"},
    {"SetVariable", "Time date,Container string,Type string,Value double"},
}};

constexpr std::array<std::string_view, 8> paje_colours{"0.23 0.45 0.82", "0.93 0.55 0.14", "0.16 0.62 0.47",
                                                       "0.58 0.40 0.80", "0.85 0.42 0.62", "0.25 0.70 0.80",
                                                       "0.72 0.66 0.18", "0.58 0.44 0.34"};

/// A container, with its events in order of time.
struct PajeRow {
  std::string_view type;
  std::string name;
  std::size_t events = 0;
  std::function<double(std::size_t)> time_s;
  std::function<std::string(std::size_t event, double time_s, std::size_t row)> line;
};

void write_paje_header(std::ostream& out, const Timeline& timeline) {
  for (std::size_t number = 0; number < paje_events.size(); ++number) {
    out << fmt::format("%EventDef Paje{} {}\n", paje_events.at(number).first, number);
    for (const std::string_view field : split(paje_events.at(number).second, ","))
      out << "% " << field << "\n";
    out << "%EndEventDef\n";
  }
  out << "0 M 0 Machine\n0 W M Worker\n0 L M Path\n0 N M Node\n"
         "1 T W Task\n1 C L Copy\n2 B N Bytes \"0.23 0.45 0.82\"\n";
  // Readers look values up by alias and by name, so each needs a name of its own that is no alias.
  NameIndex names;
  std::set<std::pair<bool, std::uint32_t>> values;
  for (const Span& span : timeline.spans)
    if (span.track != no_track)
      values.emplace(timeline.tracks[span.track].kind == TrackKind::Path, span.label);
  for (const auto& [is_copy, label] : values) {
    std::string name = paje_string(timeline.labels.names()[label]);
    while (name.starts_with("\"label:") || names.find(name))
      name.insert(1, "_");
    const std::string_view colour = paje_colours.at(names.intern(name) % paje_colours.size());
    out << fmt::format("3 label:{} {} {} \"{}\"\n", label, is_copy ? 'C' : 'T', name, colour);
  }
}

/// Paje wants all events in order of time: merges the rows.
void write_paje_rows(std::ostream& out, const std::vector<PajeRow>& rows, const std::string& machine, double end_s) {
  using Next = std::tuple<double, std::size_t, std::size_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> next;
  out << fmt::format("4 0 m M 0 {}\n", paje_string("machine " + machine));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    out << fmt::format("4 0 r{} {} m {}\n", row, rows[row].type, paje_string(rows[row].name));
    if (rows[row].events > 0)
      next.emplace(rows[row].time_s(0), row, 0);
  }
  while (!next.empty()) {
    const auto [time_s, row, event] = next.top();
    next.pop();
    out << rows[row].line(event, time_s, row);
    end_s = std::max(end_s, time_s);
    if (event + 1 < rows[row].events)
      next.emplace(rows[row].time_s(event + 1), row, event + 1);
  }
  for (std::size_t row = 0; row < rows.size(); ++row)
    out << fmt::format("5 {} {} r{}\n", end_s, rows[row].type, row);
  out << fmt::format("5 {} M m\n", end_s);
}

PajeRow paje_lane(const Timeline& timeline, const Lane& lane) {
  const bool of_copies = timeline.tracks[lane.track].kind == TrackKind::Path;
  const auto time_of = [&](std::size_t event) {
    const Span& span = timeline.spans[lane.spans[event / 2]];
    return event % 2 == 0 ? span.start_s : span.end_s;
  };
  const auto line_of = [&, of_copies](std::size_t event, double time_s, std::size_t row) {
    const Span& span = timeline.spans[lane.spans[event / 2]];
    const char type = of_copies ? 'C' : 'T';
    if (event % 2 != 0)
      return fmt::format("8 {} r{} {}\n", time_s, row, type);
    return fmt::format("{} {} r{} {} label:{} {}\n", of_copies ? 7 : 6, time_s, row, type, span.label,
                       paje_string(timeline.names[span.name]));
  };
  return {of_copies ? "L" : "W", lane.name, 2 * lane.spans.size(), time_of, line_of};
}

PajeRow paje_counter(const Counter& counter) {
  return {"N", counter.name + " memory", counter.levels.size(),
          [&](std::size_t event) { return counter.levels[event].time_s; },
          [&](std::size_t event, double time_s, std::size_t row) {
            return fmt::format("9 {} r{} B {}\n", time_s, row, counter.levels[event].bytes);
          }};
}

} // namespace

void write_paje_trace(std::ostream& out, const Run& run) {
  const std::vector<Lane> lanes = lanes_of(run.timeline);
  std::vector<PajeRow> rows;
  rows.reserve(lanes.size());
  for (const Lane& lane : lanes)
    rows.push_back(paje_lane(run.timeline, lane));
  for (const Counter& counter : run.timeline.counters)
    if (!counter.levels.empty())
      rows.push_back(paje_counter(counter));
  write_paje_header(out, run.timeline);
  write_paje_rows(out, rows, run.summary.platform, run.summary.makespan_s);
}

} // namespace nodetwin

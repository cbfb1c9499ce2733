#include "replay/report/escape.hpp"
#include "replay/report/timeline.hpp"
#include "replay/report/traces.hpp"

#include <fmt/core.h>

#include <queue>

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

void write_paje_header(std::ostream& out, const Workload& workload) {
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
  for (std::size_t kernel = 0; kernel < workload.kernels.size(); ++kernel) {
    std::string name = paje_string(workload.kernels[kernel]);
    while (name.starts_with("\"kernel:") || names.find(name))
      name.insert(1, "_");
    names.intern(name);
    out << fmt::format("3 kernel:{} T {} \"{}\"\n", kernel, name,
                       paje_colours.at((kernel + paje_colours.size() - 1) % paje_colours.size()));
  }
  for (std::size_t cause = 0; cause < copy_cause_names.size(); ++cause)
    out << fmt::format("3 c{} C \"{}\" \"{}\"\n", cause, copy_cause_names.at(cause), paje_colours.at(cause));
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

PajeRow paje_worker(const FinishedRun& run, const std::string& name, const std::vector<TaskId>& tasks) {
  return {"W", name, 2 * tasks.size(),
          [&](std::size_t event) {
            const TaskRun& ran = run.schedule.runs[tasks[event / 2]];
            return event % 2 == 0 ? ran.start_s : ran.end_s;
          },
          [&](std::size_t event, double time_s, std::size_t row) {
            const TaskId task = tasks[event / 2];
            const Workload& workload = run.workload;
            return event % 2 == 0 ? fmt::format("6 {} r{} T kernel:{} {}\n", time_s, row,
                                                workload.types[workload.tasks[task].type].kernel,
                                                paje_string(workload.task_names[task]))
                                  : fmt::format("8 {} r{} T\n", time_s, row);
          }};
}

PajeRow paje_lane(const FinishedRun& run, const TransferLane& lane) {
  return {"L", lane.name, 2 * lane.transfers.size(),
          [&](std::size_t event) {
            const TransferRun& copy = run.schedule.transfers[lane.transfers[event / 2]];
            return event % 2 == 0 ? copy.start_s : copy.end_s;
          },
          [&](std::size_t event, double time_s, std::size_t row) {
            const TransferRun& copy = run.schedule.transfers[lane.transfers[event / 2]];
            return event % 2 == 0 ? fmt::format("7 {} r{} C c{} {}\n", time_s, row, static_cast<int>(copy.cause),
                                                paje_string(run.workload.data_names[copy.data]))
                                  : fmt::format("8 {} r{} C\n", time_s, row);
          }};
}

PajeRow paje_node(const std::string& name, const std::vector<MemoryLevel>& levels) {
  return {"N", name + " memory", levels.size(), [&](std::size_t event) { return levels[event].time_s; },
          [&](std::size_t event, double time_s, std::size_t row) {
            return fmt::format("9 {} r{} B {}\n", time_s, row, levels[event].bytes);
          }};
}

} // namespace

void write_paje_trace(std::ostream& out, const FinishedRun& run) {
  const Schedule& schedule = run.schedule;
  const std::vector<std::vector<TaskId>> workers = tasks_by_worker(run);
  const std::vector<TransferLane> lanes = transfer_lanes(schedule);
  const std::vector<std::vector<MemoryLevel>> nodes = memory_levels(schedule);
  std::vector<PajeRow> rows;
  for (std::size_t worker = 0; worker < workers.size(); ++worker)
    rows.push_back(paje_worker(run, schedule.workers[worker].name, workers[worker]));
  for (const TransferLane& lane : lanes)
    rows.push_back(paje_lane(run, lane));
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (!nodes[node].empty())
      rows.push_back(paje_node(schedule.nodes[node].name, nodes[node]));
  write_paje_header(out, run.workload);
  write_paje_rows(out, rows, run.scenario.platform.name, schedule.makespan_s);
}

} // namespace nodetwin

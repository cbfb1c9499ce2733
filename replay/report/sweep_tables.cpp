#include "replay/report/sweep_tables.hpp"

#include "replay/report/escape.hpp"
#include "replay/report/page.hpp"
#include "simplatform/base/table.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <map>

namespace nodetwin {

namespace {

double point_makespan(const JobResult& result) {
  return result.value.at("makespan_s").get<double>();
}

/// The points of one workload that succeeded, fastest first.
std::vector<std::size_t> ranked_points(const SweepPlan& plan, const std::vector<JobResult>& results,
                                       std::size_t workload) {
  const std::size_t each = plan.size() / plan.axes().workloads.size();
  std::vector<std::size_t> points;
  for (std::size_t index = workload * each; index < (workload + 1) * each; ++index)
    if (results[index].code == ExitCode::Done)
      points.push_back(index);
  std::ranges::stable_sort(points, {}, [&](std::size_t index) { return point_makespan(results[index]); });
  return points;
}

/// By point, from 1; 0 for one that failed.
std::vector<std::size_t> point_ranks(const SweepPlan& plan, const std::vector<JobResult>& results) {
  std::vector<std::size_t> ranks(plan.size());
  for (std::size_t workload = 0; workload < plan.axes().workloads.size(); ++workload)
    for (std::size_t rank = 0; const std::size_t index : ranked_points(plan, results, workload))
      ranks[index] = ++rank;
  return ranks;
}

/// What sets a point apart within its workload, as (column, value).
std::vector<std::pair<std::string, std::string>> point_coordinates(const SweepPlan& plan, std::size_t index,
                                                                   const JobResult& result) {
  const SweepPoint point = plan.point(index);
  const ReplayOptions& options = point.options;
  std::vector<std::pair<std::string, std::string>> cells{
      {"platform", plan.axes().platforms[point.platform]},
      {"scheduler", result.code == ExitCode::Done ? result.value.value("scheduler", "") : options.scheduler}};
  if (options.cpus)
    cells.emplace_back("cpus", std::to_string(*options.cpus));
  if (options.seed)
    cells.emplace_back("seed", std::to_string(*options.seed));
  for (std::size_t axis = 0; axis < point.values.size(); ++axis)
    cells.emplace_back(plan.axes().settings[axis].key, point.values[axis]);
  return cells;
}

std::string ranking_text(const SweepPlan& plan, const std::vector<JobResult>& results, std::size_t workload,
                         std::size_t top) {
  const std::vector<std::size_t> points = ranked_points(plan, results, workload);
  if (points.empty())
    return "";
  const double best_s = point_makespan(results[points.front()]);
  std::vector<TableRow> rows{{"rank"}};
  for (const auto& [column, value] : point_coordinates(plan, points.front(), results[points.front()]))
    rows.front().push_back(column);
  rows.front().insert(rows.front().end(), {"makespan", "over best", "lower bound", "moved"});
  for (const std::size_t index : std::span(points).first(std::min(top, points.size()))) {
    const JobResult& result = results[index];
    TableRow row{std::to_string(rows.size())};
    for (const auto& [column, value] : point_coordinates(plan, index, result))
      row.push_back(value);
    row.insert(row.end(), {format_seconds(point_makespan(result)),
                           best_s > 0 ? fmt::format("{:+.1f}%", 100 * (point_makespan(result) / best_s - 1)) : "-",
                           format_seconds(result.value.at("lower_bound_s").get<double>()),
                           format_bytes(result.value.at("bytes_moved").get<std::uint64_t>())});
    rows.push_back(std::move(row));
  }
  const std::string rest =
      points.size() > top ? fmt::format("  and {} slower: see --top, --csv or --json\n", points.size() - top) : "";
  std::string notes;
  for (const Json& note : results[points.front()].value.value("notes", Json::array()))
    notes += "  Of the fastest: " + note.get<std::string>() + "\n";
  return plan.axes().workloads[workload] + "\n" + format_table(rows) + rest + notes + "\n";
}

/// Each message once, with the first point that gave it.
std::string failures_text(const SweepPlan& plan, const std::vector<JobResult>& results) {
  std::map<std::string, std::vector<std::size_t>> causes;
  std::size_t failed = 0;
  for (std::size_t index = 0; index < results.size(); ++index)
    if (results[index].code != ExitCode::Done) {
      causes[results[index].value.get<std::string>()].push_back(index);
      ++failed;
    }
  std::string text = fmt::format("{} points, {} failed\n", results.size(), failed);
  for (const auto& [message, points] : causes) {
    text += "  " + plan.axes().workloads[plan.point(points.front()).workload];
    for (const auto& [column, value] : point_coordinates(plan, points.front(), results[points.front()]))
      text += value.empty() ? "" : fmt::format(" {}={}", column, value);
    text +=
        fmt::format("{}:\n    {}\n", points.size() > 1 ? fmt::format(" and {} more", points.size() - 1) : "", message);
  }
  return text;
}

} // namespace

std::string sweep_text(const SweepPlan& plan, const std::vector<JobResult>& results, std::size_t top) {
  std::string text;
  for (std::size_t workload = 0; workload < plan.axes().workloads.size(); ++workload)
    text += ranking_text(plan, results, workload, top);
  return text + failures_text(plan, results);
}

Json sweep_json(const SweepPlan& plan, const std::vector<JobResult>& results) {
  const std::vector<std::size_t> ranks = point_ranks(plan, results);
  Json points = Json::array();
  for (std::size_t index = 0; index < results.size(); ++index) {
    const SweepPoint point = plan.point(index);
    Json entry{{"workload", plan.axes().workloads[point.workload]},
               {"platform", plan.axes().platforms[point.platform]},
               {"scheduler", point.options.scheduler},
               {"settings", texts_of(point.settings)}};
    if (point.options.cpus)
      entry["cpus"] = *point.options.cpus;
    if (point.options.seed)
      entry["seed"] = *point.options.seed;
    entry["exit"] = results[index].code;
    if (results[index].code == ExitCode::Done) {
      entry["rank"] = ranks[index];
      entry.update(results[index].value);
    } else {
      entry["error"] = results[index].value;
    }
    points.push_back(std::move(entry));
  }
  return {{"failed", std::ranges::count(ranks, 0)}, {"points", std::move(points)}};
}

void write_sweep_csv(std::ostream& out, const SweepPlan& plan, const std::vector<JobResult>& results) {
  constexpr std::array<const char*, 6> figures{"makespan_s", "lower_bound_s", "tasks",
                                               "transfers",  "bytes_moved",   "flop_per_s"};
  const std::vector<std::size_t> ranks = point_ranks(plan, results);
  out << "workload";
  for (const auto& [column, value] : point_coordinates(plan, 0, results.front()))
    out << ',' << csv_cell(column);
  out << fmt::format(",rank,{},error\n", fmt::join(figures, ","));
  for (std::size_t index = 0; index < results.size(); ++index) {
    const JobResult& result = results[index];
    const bool done = result.code == ExitCode::Done;
    out << csv_cell(plan.axes().workloads[plan.point(index).workload]);
    for (const auto& [column, value] : point_coordinates(plan, index, result))
      out << ',' << csv_cell(value);
    out << ',' << (done ? std::to_string(ranks[index]) : "");
    for (const char* figure : figures)
      out << ',' << (result.value.contains(figure) ? result.value.at(figure).dump() : "");
    out << ',' << (done ? "" : csv_cell(result.value.get<std::string>())) << '\n';
  }
}

void write_sweep_page(std::ostream& out, const SweepPlan& plan, const std::vector<JobResult>& results) {
  Json sweep = sweep_json(plan, results);
  for (std::size_t index = 0; index < results.size(); ++index)
    sweep["points"][index]["coordinates"] = point_coordinates(plan, index, results[index]);
  write_page(out, {"common.js", "charts.js", "sweep.js"}, [&] { out << inline_json(sweep); });
}

} // namespace nodetwin

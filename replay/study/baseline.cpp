#include "replay/study/baseline.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fmt/ranges.h>
#include <map>

namespace nodetwin {

namespace {

using ShowFigure = std::string (*)(double);

std::string shown_as_count(double value) {
  return fmt::format("{:.0f}", value);
}

std::string shown_as_bytes(double value) {
  return format_bytes(static_cast<std::uint64_t>(std::min(value, 0x1p63)));
}

std::string shown_as_capacity(double value) {
  return value > 0 ? shown_as_bytes(value) : "unlimited";
}

class BaselineFigures {
public:
  explicit BaselineFigures(const JsonField& root) {
    add_text(root, "version", "nodetwin's version");
    add_text(root, "workload", "workload");
    add_text(root, "scheduler", "scheduler");
    if (const auto settings = root.find("settings")) {
      std::vector<std::string> texts;
      for (const JsonField& setting : settings->items())
        texts.push_back(setting.text());
      figures.push_back({"settings", texts.empty() ? "none" : fmt::to_string(fmt::join(texts, " "))});
    }
    if (const auto seed = root.find("seed"))
      figures.push_back({"seed", std::to_string(seed->count())});
    add_platform(root);
    add_results(root);
  }

  std::vector<Baseline::Figure> figures;

private:
  static std::vector<JsonField> list(const JsonField& parent, std::string_view key) {
    const auto field = parent.find(key);
    return field ? field->items() : std::vector<JsonField>();
  }

  void add_text(const JsonField& parent, std::string_view key, const std::string& name) {
    if (const auto field = parent.find(key))
      figures.push_back({name, quote(field->text())});
  }

  void add(const JsonField& parent, std::string_view key, const std::string& name, ShowFigure show) {
    if (const auto field = parent.find(key))
      figures.push_back({name, show(field->non_negative()), field->number()});
  }

  void add_platform(const JsonField& root) {
    add_text(root, "platform", "platform");
    add_text(root, "platform_digest", "platform's content (digest)");
    for (const JsonField& link : list(root, "links")) {
      add(link, "bandwidth_Bps", "platform: bandwidth of " + link.at("name").text(), format_bandwidth);
      add(link, "latency_s", "platform: latency of " + link.at("name").text(), format_seconds);
    }
    for (const JsonField& node : list(root, "nodes"))
      add(node, "capacity_bytes", "platform: memory of " + node.at("name").text(), shown_as_capacity);
    for (const JsonField& model : list(root, "kernel_models"))
      add(model, "mean_s",
          fmt::format("platform: model of {} on {}", quote(model.at("kernel").text()), model.at("device").text()),
          format_seconds);
    if (const auto overheads = root.find("overheads_s"))
      for (const auto& [name, value] : overheads->members())
        add(*overheads, name, "platform: " + name + " overhead", format_seconds);
  }

  void add_results(const JsonField& root) {
    struct Totals {
      double workers = 0;
      double tasks = 0;
      double busy_s = 0;
    };
    std::map<std::string, Totals> kinds;
    if (root.find("workers"))
      kinds = {{"CPU", {}}, {"CUDA", {}}, {"OpenCL", {}}};
    for (const JsonField& worker : list(root, "workers")) {
      Totals& totals = kinds[worker.at("kind").text()];
      totals = {totals.workers + 1, totals.tasks + worker.at("tasks").non_negative(),
                totals.busy_s + worker.at("busy_s").non_negative()};
    }
    add(root, "tasks", "tasks", shown_as_count);
    for (const auto& [kind, totals] : kinds) {
      figures.push_back({kind + " workers", shown_as_count(totals.workers), totals.workers});
      figures.push_back({"tasks on " + kind, shown_as_count(totals.tasks), totals.tasks});
      figures.push_back({"busy time on " + kind, format_seconds(totals.busy_s), totals.busy_s});
    }
    add(root, "lower_bound_s", "lower bound", format_seconds);
    add(root, "transfers", "transfers", shown_as_count);
    add(root, "bytes_moved", "bytes moved", shown_as_bytes);
    for (const JsonField& node : list(root, "nodes"))
      add(node, "evictions", "evictions from " + node.at("name").text(), shown_as_count);
  }
};

} // namespace

Baseline read_baseline(Text text) {
  std::string file = text.file;
  const JsonField root = JsonField::parse(std::move(text));
  if (!root.find("makespan_s"))
    root.fail("this is not a baseline: it has no \"makespan_s\"; store one with: nodetwin replay ... --json > FILE");
  if (const auto format = root.find("format"); format && format->count() > baseline_format)
    format->fail(fmt::format("a newer nodetwin wrote this baseline; this one reads format {}", baseline_format));
  return {std::move(file), root.at("makespan_s").non_negative(), BaselineFigures(root).figures};
}

Verdict judge(const Baseline& baseline, const Baseline& now, double tolerance) {
  Verdict verdict{baseline.file, baseline.makespan_s, now.makespan_s, tolerance};
  std::map<std::string_view, const Baseline::Figure*> before;
  for (const Baseline::Figure& figure : baseline.figures)
    before[figure.name] = &figure;
  for (const Baseline::Figure& figure : now.figures) {
    const auto found = before.find(figure.name);
    if (found == before.end() || found->second->shown == figure.shown)
      continue;
    const Baseline::Figure& old = *found->second;
    std::string change = fmt::format("{}: {} -> {}", figure.name, old.shown, figure.shown);
    if (old.value > 0.0 && figure.value > 0.0) {
      const double percent = 100 * (*figure.value / *old.value - 1);
      if (std::abs(percent) < 0.05)
        continue;
      change += fmt::format(" ({:+.1f}%)", percent);
    }
    verdict.changes.push_back(std::move(change));
  }
  return verdict;
}

} // namespace nodetwin

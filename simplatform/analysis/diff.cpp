#include "simplatform/analysis/diff.hpp"

#include "simplatform/base/units.hpp"
#include "simplatform/model/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace nodetwin {

namespace {

// A machine drifts between runs by more than one run shows.
constexpr double least_noise = 0.03;
constexpr double least_small_copy_noise = 0.1;

/// Imported links have no spread. Runs of one benchmark on one H100, seconds apart, differ by up to 8%.
double spread_of(const Link& link) {
  return link.spread > 0 ? link.spread : 0.03;
}

struct ComparedFigure {
  std::string what;
  FigureUnit unit;
  double value;
  double least_noise = 0;
  double deviation = 0; ///< Relative.
};

using ComparedFigures = std::vector<ComparedFigure>;

void add_host_figures(const Platform& platform, ComparedFigures& figures) {
  for (const HostKind kind : {HostKind::Cpu, HostKind::Ram, HostKind::Cuda, HostKind::OpenCL})
    figures.push_back({fmt::format("{} hosts", to_string(kind)), FigureUnit::Number,
                       static_cast<double>(platform.hosts_of(kind).size())});
  std::map<std::string, double> models;
  for (const Host& host : platform.hosts) {
    if (host.memory_bytes > 0) // Drivers keep a varying part for themselves.
      figures.push_back({host.name + " memory", FigureUnit::Bytes, static_cast<double>(host.memory_bytes), 0.01});
    if (!host.model.empty())
      ++models[host.model];
  }
  for (const auto& [model, count] : models)
    figures.push_back({"hosts of model " + model, FigureUnit::Number, count});
}

/// The relative deviation of each pair's smallest lone copy. The middle 80% of a normal law is 2.56 deviations wide.
std::map<std::string, double> latency_deviations(const Calibration& calibration) {
  std::map<std::string, double> deviations;
  if (calibration.measurements)
    for (const Experiment& experiment : calibration.measurements->experiments)
      if (experiment.copies.size() == 1 && experiment.ends.size() == 1 && experiment.copies[0].bytes <= KiB)
        deviations.try_emplace(experiment.copies[0].src + "-" + experiment.copies[0].dst,
                               experiment.ends[0].spread() / 2.56);
  return deviations;
}

void add_copy_figures(const Calibration& calibration, ComparedFigures& figures) {
  const Platform& platform = calibration.platform;
  const Paths paths(platform);
  std::map<std::string, double> small = latency_deviations(calibration);
  std::set<std::string> pairs;
  for (const Path& path : paths.all()) {
    const std::string pair = *pairs.insert(paths.nodes()[path.src] + "-" + paths.nodes()[path.dst]).first;
    const double spread =
        spread_of(platform.links[std::ranges::max(path.links, {}, [&](auto id) { return platform.links[id].spread; })]);
    figures.push_back({pair + " bandwidth", FigureUnit::BytesPerSecond, path.bandwidth_Bps, least_noise, spread});
    figures.push_back({pair + " latency", FigureUnit::Seconds, path.latency_s, least_small_copy_noise, small[pair]});
    for (const MemoryKind memory : memory_kinds)
      for (const std::uint64_t bytes : {256 * KiB, 32 * MiB})
        if (!path.copies->curve(memory).empty())
          figures.push_back({fmt::format("{} {} {}", pair, to_string(memory), format_bytes(bytes)), FigureUnit::Seconds,
                             path.seconds(bytes, memory),
                             bytes < MiB || is_pageable(memory) ? least_small_copy_noise : least_noise, spread});
  }
  for (const Link& link : platform.links) {
    if (!pairs.contains(link.name) && link.copies.via.empty())
      figures.push_back(
          {"link " + link.name, FigureUnit::BytesPerSecond, link.bandwidth_Bps, least_noise, spread_of(link)});
    if (!link.opposite.empty()) // A ratio of two rates.
      figures.push_back(
          {link.name + " duplex", FigureUnit::Number, link.duplex, least_noise, spread_of(link) * std::sqrt(2)});
  }
}

void add_kernel_figures(const KernelModels& kernels, ComparedFigures& figures) {
  for (const KernelModel& model : kernels.models) {
    const std::string subject = fmt::format("{} on {}", model.kernel, model.device);
    for (const KernelSample& sample : model.history) {
      const double error_s = sample.deviation_s / std::sqrt(std::max(1.0, static_cast<double>(sample.count)));
      figures.push_back({fmt::format("{}, {} bytes{}", subject, sample.bytes,
                                     sample.footprint ? fmt::format(" ({:08x})", *sample.footprint) : ""),
                         FigureUnit::Seconds, sample.mean_s, least_noise,
                         sample.mean_s > 0 ? error_s / sample.mean_s : 0});
    }
    if (const std::optional<PowerLaw>& law = model.power_offset ? model.power_offset : model.power;
        law && model.history.empty())
      figures.push_back({subject + ", regression at 32 MiB", FigureUnit::Seconds,
                         law->a * std::pow(32.0 * MiB, law->b) + law->c, least_noise});
  }
  for (const auto& [name, member] : overhead_names)
    figures.push_back(
        {fmt::format("overhead.{}", name), FigureUnit::Seconds, kernels.overheads.*member, least_small_copy_noise});
}

ComparedFigures compared_figures(const Calibration& calibration) {
  ComparedFigures figures;
  add_host_figures(calibration.platform, figures);
  add_copy_figures(calibration, figures);
  add_kernel_figures(calibration.kernels, figures);
  return figures;
}

} // namespace

std::vector<Change> diff_calibrations(const Calibration& before, const Calibration& after) {
  const ComparedFigures later = compared_figures(after);
  std::multimap<std::string_view, const ComparedFigure*> unmatched;
  for (const ComparedFigure& figure : later)
    unmatched.emplace(figure.what, &figure);
  std::vector<Change> changes;
  for (const ComparedFigure& old : compared_figures(before)) {
    const auto match = unmatched.lower_bound(old.what);
    if (match == unmatched.end() || match->first != old.what) {
      changes.push_back({old.what, old.unit, old.value, std::nullopt});
      continue;
    }
    const ComparedFigure& now = *match->second;
    unmatched.erase(match);
    const double step = std::abs(now.value - old.value);
    const double noise = std::max(old.least_noise, 2 * std::hypot(old.deviation, now.deviation));
    // Relative to the smaller, so that the verdict is the same in both orders. Files round far below 1e-8.
    if (const double scale = std::min(old.value, now.value); step > 1e-8 * scale)
      changes.push_back({old.what, old.unit, old.value, now.value, noise, step > noise * scale});
  }
  for (const auto& [what, figure] : unmatched)
    changes.push_back({figure->what, figure->unit, std::nullopt, figure->value});
  return changes;
}

} // namespace nodetwin

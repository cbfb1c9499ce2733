#include "simplatform/analysis/check.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/model/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace nodetwin {

namespace {

constexpr double matrix_tolerance = 0.02;
constexpr double latency_rounding_s = 0.5e-6; ///< StarPU's XML has whole microseconds.
constexpr double far_slower = 0.7;            ///< A link of half the width or one generation back gives 0.5.

class PlatformChecker {
public:
  explicit PlatformChecker(const Calibration& calibration)
      : calibration_(calibration), platform_(calibration.platform), paths_(platform_),
        bandwidth_(calibration.matrices.bandwidth_Bps.over(paths_.nodes())),
        latency_(calibration.matrices.latency_s.over(paths_.nodes())) {}

  std::vector<Finding> check() {
    check_reach();
    for (const Path& path : paths_.all())
      if (path.src != path.dst)
        check_figures(path);
    check_identical_devices();
    check_repeated_rows();
    check_kernels();
    check_memories();
    check_identical_models();
    std::ranges::stable_sort(findings_, std::greater(), &Finding::is_error);
    return std::move(findings_);
  }

private:
  const std::string& name(std::size_t node) const { return paths_.nodes()[node]; }

  void check_reach() {
    for (NodeId node = 1; node < paths_.nodes().size(); ++node)
      for (const auto& [src, dst] : {std::pair<NodeId, NodeId>{0, node}, {node, 0}})
        if (paths_.hops(src, dst).empty())
          findings_.push_back({true, "unreachable",
                               fmt::format("no route leads from {} to {}; add one, or remove the host {}", name(src),
                                           name(dst), name(node))});
  }

  void check_figures(const Path& path) {
    const std::string pair = fmt::format("{} to {}", name(path.src), name(path.dst));
    const std::optional<double>& latency_s = latency_.at(path.src, path.dst);
    // A zero that is only in the XML is somebody's what-if.
    if (path.latency_s == 0 || latency_s == 0.0)
      findings_.push_back({latency_s == 0.0, "zero-latency",
                           pair + " has zero latency, so small copies cost nothing; calibrate again, or set one"});
    else if (latency_s && std::abs(path.latency_s - *latency_s) > matrix_tolerance * *latency_s + latency_rounding_s)
      findings_.push_back({false, "mismatch",
                           fmt::format("{}: the latency matrix says {}, but simulation follows the XML: {}", pair,
                                       format_seconds(*latency_s), format_seconds(path.latency_s))});
    const std::optional<double>& bandwidth_Bps = bandwidth_.at(path.src, path.dst);
    if (bandwidth_Bps && std::abs(path.bandwidth_Bps / *bandwidth_Bps - 1) > matrix_tolerance)
      findings_.push_back({false, "mismatch",
                           fmt::format("{}: the bandwidth matrix says {}, but simulation follows the XML, which is {}: "
                                       "{} at link {}",
                                       pair, format_bandwidth(*bandwidth_Bps),
                                       path.bandwidth_Bps < *bandwidth_Bps ? "slower" : "faster",
                                       format_bandwidth(path.bandwidth_Bps), quote(narrowest_link(path)))});
  }

  const std::string& narrowest_link(const Path& path) const {
    std::map<std::uint32_t, double> uses;
    for (const std::uint32_t id : path.links)
      if (const Link& link = platform_.links[id];
          link.bandwidth_Bps / (link.fatpipe ? 1 : ++uses[id]) <= path.bandwidth_Bps)
        return link.name;
    return platform_.links[path.links.front()].name;
  }

  /// From or to the RAM node that serves the device best.
  double best_host_bandwidth(NodeId device, bool upload) const {
    double best = 0;
    for (NodeId ram = 0; ram < paths_.nodes().size() && paths_.kind(ram) == HostKind::Ram; ++ram)
      best = std::max(best, upload ? paths_.bandwidth_Bps(ram, device) : paths_.bandwidth_Bps(device, ram));
    return best;
  }

  void check_identical_devices() {
    std::map<std::tuple<HostKind, std::string, std::uint64_t>, std::vector<NodeId>> groups;
    for (const Host& host : platform_.hosts)
      if (is_device(host.kind()))
        groups[{host.kind(), host.model, host.model.empty() ? host.memory_bytes / GiB : 0}].push_back(
            paths_.node(host.name));
    for (const auto& [likeness, devices] : groups)
      for (const bool upload : {true, false}) {
        std::vector<double> rates;
        for (const NodeId device : devices)
          rates.push_back(best_host_bandwidth(device, upload));
        std::ranges::sort(rates);
        const double usual = rates[rates.size() / 2];
        for (const NodeId device : devices)
          if (const double rate = best_host_bandwidth(device, upload); rate > 0 && rate < far_slower * usual)
            findings_.push_back({false, "slow-device",
                                 fmt::format("{} is far slower than the GPUs like it: {} at {} against {}; look at its "
                                             "slot, or calibrate again on an idle machine",
                                             name(device), upload ? "uploads" : "downloads", format_bandwidth(rate),
                                             format_bandwidth(usual))});
      }
  }

  /// Two devices never measure exactly alike. Estimates do, and so the latencies must differ somewhere.
  void check_repeated_rows() {
    using Figures = std::array<std::optional<double>, 4>;
    std::map<Figures, std::size_t> seen;
    for (NodeId node = 1; node < paths_.nodes().size(); ++node) {
      const Figures figures{bandwidth_.at(0, node), bandwidth_.at(node, 0), latency_.at(0, node), latency_.at(node, 0)};
      if (bandwidth_.origin == Origin::Estimated || latency_.origin == Origin::Estimated || !figures[0])
        continue;
      if (const auto [first, is_new] = seen.emplace(figures, node); !is_new)
        findings_.push_back({false, "duplicate",
                             fmt::format("the matrices have duplicate rows for {} and {}: one was copied, not measured",
                                         name(first->second), name(node))});
    }
  }

  void check_memories() {
    for (const Host& host : platform_.hosts)
      if (is_memory_node(host.kind()) && host.memory_bytes > 0 && host.memory_bytes < MiB)
        findings_.push_back({false, "tiny-memory",
                             fmt::format("{} has {} of memory; memsize is in bytes unless it has a unit, such as 80GiB",
                                         host.name, format_bytes(host.memory_bytes))});
  }

  void check_identical_models() {
    constexpr double far_apart = 2;
    using Likeness = std::tuple<std::string_view, std::uint64_t, HostKind, std::string_view>;
    std::map<Likeness, std::multimap<double, std::string_view>> times_s;
    for (const KernelModel& model : calibration_.kernels.models)
      if (const Host* host = platform_.find_host(model.device))
        for (const KernelSample& sample : model.history)
          times_s[{model.kernel, sample.bytes, host->kind(), host->model}].emplace(sample.mean_s, host->name);
    std::set<std::pair<std::string_view, std::string_view>> told;
    for (const auto& [likeness, devices] : times_s) {
      const double usual_s = std::next(devices.begin(), (std::ssize(devices) - 1) / 2)->first;
      for (const auto& [seconds, device] : devices)
        if ((seconds > far_apart * usual_s || far_apart * seconds < usual_s) &&
            told.emplace(std::get<0>(likeness), device).second)
          findings_.push_back(
              {false, "odd-model",
               fmt::format("kernel {} takes {} on {}, and {} on the GPUs like it; measure it again on an idle machine",
                           quote(std::get<0>(likeness)), format_seconds(seconds), device, format_seconds(usual_s))});
    }
  }

  void check_kernels() {
    std::set<std::string_view> devices{"CPU", "CUDA", "OpenCL"};
    for (const Host& host : platform_.hosts)
      devices.insert(host.name);
    for (const KernelModel& model : calibration_.kernels.models) {
      const std::string subject = fmt::format("kernel {} on {}", quote(model.kernel), model.device);
      if (!devices.contains(model.device))
        findings_.push_back({false, "unused-model", subject + ": the platform has no such host"});
      std::set<std::pair<std::optional<std::uint32_t>, std::uint64_t>> seen;
      for (const KernelSample& sample : model.history)
        if (!seen.emplace(sample.footprint, sample.bytes).second)
          findings_.push_back(
              {false, "duplicate",
               fmt::format("{} has duplicate rows for {} bytes{}; their times are averaged", subject, sample.bytes,
                           sample.footprint ? fmt::format(", footprint {:08x}", *sample.footprint) : "")});
    }
  }

  const Calibration& calibration_;
  const Platform& platform_;
  Paths paths_;
  Matrix bandwidth_;
  Matrix latency_;
  std::vector<Finding> findings_;
};

} // namespace

std::vector<Finding> check_calibration(const Calibration& calibration) {
  return PlatformChecker(calibration).check();
}

} // namespace nodetwin

#include "simplatform/fit/path_links.hpp"

#include "simplatform/base/statistics.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/model/paths.hpp"
#include "simplatform/model/props.hpp"

#include <algorithm>
#include <map>

namespace nodetwin {

namespace {

/// The bandwidth is read at this size, so that stock SimGrid is exact for the copy that people compare.
constexpr std::uint64_t reference_bytes = 32 * MiB;
/// A copy up to this size is all latency.
constexpr std::uint64_t latency_bytes = 64;
constexpr double guessed_latency_s = 10e-6;
constexpr double guessed_bandwidth_Bps = 12e9;

using TimingsBySize = std::map<std::uint64_t, Timing>;
using TimingsByKind = std::array<TimingsBySize, memory_kinds.size()>;

Link blank_path_link(const PathEnds& ends, double bandwidth_Bps, Origin origin) {
  return {.name = ends.first + "-" + ends.second,
          .bandwidth_Bps = significant(bandwidth_Bps, 5),
          .latency_s = guessed_latency_s,
          .origin = origin,
          .properties = {{std::string(prop::latency_origin), "estimated"}}};
}

/// A buffer far larger than any that was measured warm is taken to fit in no cache.
void cool_large_buffers(CopyModel& copies) {
  constexpr std::uint64_t far_larger = 8;
  SizeCurve& warm = copies.curve(MemoryKind::WarmPageable);
  const SizeCurve& cold = copies.curve(MemoryKind::Pageable);
  if (!warm.empty() && !cold.empty() && warm.back().bytes > 0)
    warm.push_back({far_larger * warm.back().bytes, cold.back().factor});
}

Link link_from_lone_copies(const PathEnds& ends, const TimingsByKind& kinds, Origin origin) {
  Link link = blank_path_link(ends, guessed_bandwidth_Bps, Origin::Estimated);
  const TimingsBySize& sizes = *std::ranges::find_if_not(kinds, &TimingsBySize::empty);
  if (sizes.begin()->first <= latency_bytes) {
    link.latency_s = significant(sizes.begin()->second.median_s, 5);
    link.properties.clear();
  }
  const auto above = sizes.lower_bound(reference_bytes);
  const auto& [bytes, timing] = above != sizes.end() ? *above : *sizes.rbegin();
  if (bytes > latency_bytes) {
    const double moving_s = std::max(timing.median_s - link.latency_s, timing.median_s / 10);
    link.bandwidth_Bps = significant(std::max(1.0, static_cast<double>(bytes) / moving_s), 5);
    link.spread = significant(timing.deviation(), 2);
    link.origin = origin;
  }
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    SizeCurve curve;
    for (const auto& [size, point] : kinds.at(kind))
      curve.push_back(
          {size, significant(point.median_s / (link.latency_s + static_cast<double>(size) / link.bandwidth_Bps), 4)});
    if (std::ranges::any_of(curve, [](const CurvePoint& point) { return point.factor != 1; }))
      link.copies.curves.at(kind) = std::move(curve);
  }
  cool_large_buffers(link.copies);
  return link;
}

void add_lone_copies(PathLinks& links, const Measurements& measurements) {
  std::map<PathEnds, TimingsByKind> lone;
  std::map<PathEnds, std::string> stages;
  for (const Experiment& experiment : measurements.experiments)
    if (experiment.copies.size() == 1 && !experiment.is_steady()) {
      const Copy& copy = experiment.copies.front();
      lone[{copy.src, copy.dst}].at(static_cast<std::size_t>(copy.memory))[copy.bytes] = experiment.ends.at(0);
      stages[{copy.src, copy.dst}] = experiment.via;
    }
  for (const auto& [ends, kinds] : lone) {
    Link& link = links[ends] = link_from_lone_copies(ends, kinds, measurements.origin);
    if (!stages[ends].empty())
      link.copies = {.via = stages[ends]};
  }
}

/// A rate without a size serves for every size.
void add_lone_rates(PathLinks& links, const Measurements& measurements) {
  for (const Experiment& experiment : measurements.experiments)
    if (experiment.copies.size() == 1 && experiment.is_steady()) {
      const PathEnds ends{experiment.copies.front().src, experiment.copies.front().dst};
      links.try_emplace(ends, blank_path_link(ends, experiment.total_Bps, measurements.origin));
    }
}

/// A path that never ran alone is at least as fast as it was in company.
void add_paths_seen_in_company(PathLinks& links, const Measurements& measurements) {
  std::map<PathEnds, double> best_Bps;
  for (const Experiment& experiment : measurements.experiments)
    for (std::size_t index = 0; index < experiment.copies.size(); ++index)
      if (const Copy& copy = experiment.copies[index];
          experiment.is_steady() || experiment.ends.at(index).median_s > 0) {
        double& best = best_Bps[{copy.src, copy.dst}];
        best = std::max({best, 1.0, observed_Bps(experiment, index)});
      }
  for (const auto& [ends, rate] : best_Bps)
    links.try_emplace(ends, blank_path_link(ends, rate, Origin::Estimated));
}

void add_missing_host_paths(PathLinks& links, const Measurements& measurements) {
  for (const MeasuredNode& node : measurements.nodes) {
    if (!is_device(host_kind(node.name)))
      continue;
    const std::string ram = node.near.empty() ? "RAM" : node.near;
    for (const PathEnds& ends : {PathEnds{ram, node.name}, PathEnds{node.name, ram}}) {
      const auto reverse = links.find({ends.second, ends.first});
      const double rate = reverse != links.end() ? reverse->second.bandwidth_Bps : guessed_bandwidth_Bps;
      links.try_emplace(ends, blank_path_link(ends, rate, Origin::Estimated));
    }
  }
}

/// Unless an experiment shows otherwise, a device has one copy engine for each way to RAM and one for each peer.
void name_queues(PathLinks& links, const Measurements& measurements) {
  for (auto& [ends, link] : links) {
    const bool from_ram = host_kind(ends.first) == HostKind::Ram;
    const bool to_ram = host_kind(ends.second) == HostKind::Ram;
    if (!link.copies.via.empty() || (from_ram && to_ram))
      continue;
    link.copies.queue = from_ram ? physical_node(measurements, ends.second) + ":upload"
                        : to_ram ? physical_node(measurements, ends.first) + ":download"
                                 : link.name;
  }
}

bool is_on_one_path(const Experiment& experiment) {
  const Copy& first = experiment.copies.front();
  return std::ranges::all_of(experiment.copies, [&](const Copy& copy) {
    return copy.src == first.src && copy.dst == first.dst && copy.bytes == first.bytes;
  });
}

void fit_queues(PathLinks& links, const Measurements& measurements) {
  std::map<PathEnds, std::vector<double>> hidden_s;
  for (const Experiment& experiment : measurements.experiments) {
    if (experiment.copies.size() < 2 || experiment.is_steady() || !is_on_one_path(experiment))
      continue;
    const Copy& copy = experiment.copies.front();
    Link& link = links.at({copy.src, copy.dst});
    const double alone_s = lone_seconds(link, copy);
    if (copy.stream == experiment.copies.back().stream) {
      const double each_s =
          (experiment.ends.back().median_s - alone_s) / static_cast<double>(experiment.copies.size() - 1);
      hidden_s[{copy.src, copy.dst}].push_back(alone_s - each_s);
    } else if (experiment.ends.front().median_s > 0.75 * experiment.ends.back().median_s) {
      link.copies.queue.clear(); // In a queue, the first of two equal copies ends at half time.
    }
  }
  for (const auto& [ends, savings] : hidden_s) {
    Link& link = links.at(ends);
    link.copies.overlap = significant(std::clamp(quantile(savings, 0.5) / link.latency_s, 0.0, 1.0), 3);
  }
}

using DuplexFactors = std::map<PathEnds, std::vector<double>>;

/// While both copies run, the one that ends first shows its rate. The other one moved the rest at its lone rate.
void add_timed_duplex(DuplexFactors& factors, const Experiment& experiment, const PathLinks& links) {
  std::array<double, 2> begin_s{};
  std::array<double, 2> work_s{};
  for (std::size_t side = 0; side < 2; ++side) {
    const Copy& copy = experiment.copies[side];
    const Link& link = links.at({copy.src, copy.dst});
    begin_s.at(side) = link.latency_s + (experiment.issues_s.empty() ? 0 : experiment.issues_s.at(side));
    work_s.at(side) = lone_seconds(link, copy) - link.latency_s;
  }
  const double both_s =
      std::min(experiment.ends[0].median_s, experiment.ends[1].median_s) - std::max(begin_s[0], begin_s[1]);
  for (std::size_t side = 0; side < 2 && both_s > 0; ++side) {
    const double lost_s = experiment.ends[side].median_s - begin_s.at(side) - work_s.at(side);
    factors[{experiment.copies[side].src, experiment.copies[side].dst}].push_back(1 - lost_s / both_s);
  }
}

void add_steady_duplex(DuplexFactors& factors, const Experiment& experiment, const PathLinks& links) {
  for (std::size_t side = 0; side < 2; ++side) {
    const PathEnds ends{experiment.copies[side].src, experiment.copies[side].dst};
    factors[ends].push_back(observed_Bps(experiment, side) / links.at(ends).bandwidth_Bps);
  }
}

void fit_duplex(PathLinks& links, const Measurements& measurements) {
  DuplexFactors factors;
  for (const Experiment& experiment : measurements.experiments) {
    if (!is_two_way(experiment))
      continue;
    if (experiment.is_steady())
      add_steady_duplex(factors, experiment, links);
    else
      add_timed_duplex(factors, experiment, links);
  }
  for (const auto& [ends, values] : factors)
    if (const double factor = quantile(values, 0.5); factor < 0.995) {
      Link& link = links.at(ends);
      link.opposite = links.at({ends.second, ends.first}).name;
      link.duplex = significant(std::max(factor, 0.05), 4);
    }
}

/// True if each copy is followed on its stream by one as large in the opposite direction.
bool is_relay(const Experiment& experiment) {
  const std::vector<Copy>& copies = experiment.copies;
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const Copy& copy = copies[index];
    const bool back = index % 2 == 1;
    if (copy.bytes != copies[0].bytes || copy.src != (back ? copies[0].dst : copies[0].src) ||
        copy.dst != (back ? copies[0].src : copies[0].dst) || (back && copy.stream != copies[index - 1].stream))
      return false;
  }
  return copies.size() >= 8 && copies.size() % 2 == 0 && copies[0].stream != copies[2].stream;
}

/// In a relay both engines are always busy. What a copy then costs beyond a queued one is due to its handover.
void fit_handovers(PathLinks& links, const Measurements& measurements) {
  std::map<PathEnds, std::vector<double>> parts;
  for (const Experiment& experiment : measurements.experiments) {
    if (experiment.is_steady() || !is_relay(experiment))
      continue;
    const Copy& there = experiment.copies[0];
    const Copy& back = experiment.copies[1];
    // The first copy there and the last one back run alone, and the others in pairs.
    const double pairs = static_cast<double>(experiment.copies.size()) / 2 - 1;
    const double period_s =
        (std::ranges::max(experiment.ends, {}, &Timing::median_s).median_s -
         lone_seconds(links.at({there.src, there.dst}), there) - lone_seconds(links.at({back.src, back.dst}), back)) /
        pairs;
    for (const Copy* copy : {&there, &back}) {
      const Link& link = links.at({copy->src, copy->dst});
      const double wire_s = static_cast<double>(copy->bytes) / link.bandwidth_Bps;
      const double queued_s =
          lone_seconds(link, *copy) - link.copies.overlap * link.latency_s + wire_s * (1 / link.duplex - 1);
      parts[{copy->src, copy->dst}].push_back((period_s - queued_s) / link.latency_s);
    }
  }
  for (const auto& [ends, values] : parts) {
    CopyModel& copies = links.at(ends).copies;
    copies.handover = significant(std::clamp(quantile(values, 0.5), 0.0, copies.overlap), 3);
  }
}

/// Only the nearest RAM node gets every experiment; the others borrow what they lack from it.
void lend_to_far_paths(PathLinks& links, const Measurements& measurements) {
  for (const MeasuredNode& node : measurements.nodes) {
    if (node.near.empty())
      continue;
    for (auto& [ends, link] : links) {
      const bool upload = ends.second == node.name;
      const std::string& ram = upload ? ends.first : ends.second;
      if ((!upload && ends.first != node.name) || host_kind(ram) != HostKind::Ram || ram == node.near)
        continue;
      const CopyModel& near = links.at(upload ? PathEnds{node.near, node.name} : PathEnds{node.name, node.near}).copies;
      link.copies.queue = near.queue;
      link.copies.overlap = near.overlap;
      link.copies.handover = near.handover;
      for (const MemoryKind kind : {MemoryKind::Pageable, MemoryKind::WriteCombined, MemoryKind::WarmPageable})
        if (link.copies.curve(kind).empty())
          link.copies.curve(kind) = near.curve(kind);
    }
  }
}

} // namespace

double lone_seconds(const Link& link, const Copy& copy) {
  return Path{.bandwidth_Bps = link.bandwidth_Bps,
              .latency_s = link.latency_s,
              .copies = std::make_shared<CopyModel>(link.copies)}
      .seconds(copy.bytes, copy.memory);
}

double observed_Bps(const Experiment& experiment, std::size_t copy) {
  if (!experiment.is_steady())
    return static_cast<double>(experiment.copies.at(copy).bytes) / experiment.ends.at(copy).median_s;
  if (experiment.rates_Bps.empty())
    return experiment.total_Bps / static_cast<double>(experiment.copies.size());
  return experiment.rates_Bps.at(copy);
}

bool is_two_way(const Experiment& experiment) {
  const std::vector<Copy>& copies = experiment.copies;
  return copies.size() == 2 && copies[0].src == copies[1].dst && copies[0].dst == copies[1].src &&
         copies[0].src != copies[0].dst && copies[0].stream != copies[1].stream;
}

std::string physical_node(const Measurements& measurements, const std::string& name) {
  const auto node = std::ranges::find(measurements.nodes, name, &MeasuredNode::name);
  return node == measurements.nodes.end() || node->same_as.empty() ? name : node->same_as;
}

PathLinks fit_path_links(const Measurements& measurements) {
  PathLinks links;
  add_lone_copies(links, measurements);
  add_lone_rates(links, measurements);
  add_paths_seen_in_company(links, measurements);
  add_missing_host_paths(links, measurements);
  name_queues(links, measurements);
  fit_queues(links, measurements);
  fit_duplex(links, measurements);
  fit_handovers(links, measurements);
  lend_to_far_paths(links, measurements);
  return links;
}

} // namespace nodetwin

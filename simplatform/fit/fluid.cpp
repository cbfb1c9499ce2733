#include "simplatform/fit/fluid.hpp"

#include <algorithm>
#include <limits>

namespace nodetwin {

namespace {

constexpr double fluid_never = std::numeric_limits<double>::infinity();

} // namespace

/// Raises all rates together; a flow stops rising at its own limit or when one of its links is full.
std::vector<double> max_min_rates(std::vector<double> limits, const std::vector<FluidLink>& links) {
  std::vector<double> rates(limits.size(), 0);
  std::vector<char> rising(limits.size());
  std::ranges::transform(limits, rising.begin(), [](double limit) { return limit > 0; });
  const auto settle_up_to = [&](double level) {
    bool any = false;
    for (std::size_t flow = 0; flow < limits.size(); ++flow)
      if (rising[flow] != 0 && limits[flow] <= level) {
        rates[flow] = limits[flow];
        rising[flow] = 0;
        any = true;
      }
    return any;
  };
  while (true) {
    double level = fluid_never;
    const FluidLink* first_full = nullptr;
    for (const FluidLink& link : links) {
      double left = link.capacity_Bps;
      double sharers = 0;
      for (const std::size_t flow : link.flows) {
        left -= rates[flow];
        sharers += rising[flow];
      }
      if (sharers > 0 && left / sharers < level) {
        level = left / sharers;
        first_full = &link;
      }
    }
    if (settle_up_to(level))
      continue;
    if (first_full == nullptr)
      return rates;
    for (const std::size_t flow : first_full->flows)
      limits[flow] = level;
  }
}

std::vector<double> fluid_ends(const std::vector<FluidFlow>& flows, const std::vector<FluidLink>& links) {
  std::vector<double> ends(flows.size(), fluid_never);
  std::vector<double> moved(flows.size(), 0);
  double now = 0;
  const auto runs = [&](std::size_t flow) { return flows[flow].start_s <= now && ends[flow] == fluid_never; };
  while (true) {
    std::vector<double> limits(flows.size(), 0);
    for (std::size_t id = 0; id < flows.size(); ++id)
      if (const FluidFlow& flow = flows[id]; runs(id))
        limits[id] = flow.alone_Bps * (flow.opposite && runs(*flow.opposite) ? flow.duplex : 1);
    const std::vector<double> rates = max_min_rates(std::move(limits), links);
    std::vector<double> next(flows.size(), fluid_never);
    for (std::size_t id = 0; id < flows.size(); ++id)
      if (rates[id] > 0)
        next[id] = now + (flows[id].bytes - moved[id]) / rates[id];
      else if (flows[id].start_s > now)
        next[id] = flows[id].start_s;
    const double then = std::ranges::min(next);
    if (then == fluid_never)
      return ends;
    for (std::size_t id = 0; id < flows.size(); ++id) {
      moved[id] += rates[id] * (then - now);
      if (rates[id] > 0 && next[id] <= then)
        ends[id] = then;
    }
    now = then;
  }
}

} // namespace nodetwin

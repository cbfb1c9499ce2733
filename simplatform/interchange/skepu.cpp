#include "simplatform/interchange/skepu.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/interchange/assembly.hpp"
#include "simplatform/model/paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace nodetwin {

namespace {

/// From microseconds per KiB to bytes per second, and back.
double skepu_inverse(double figure) {
  return 1024e6 / figure;
}

struct SkepuLine {
  Location where;
  std::array<double, 6> figures{};
};

std::map<std::uint64_t, SkepuLine> read_skepu_lines(const Text& text) {
  std::map<std::uint64_t, SkepuLine> devices;
  for (const Line& line : split_lines(text.content)) {
    const std::string_view code = line.text.substr(0, line.text.find('#'));
    const std::vector<std::string_view> pieces = split(code, " \t;\",");
    if (pieces.empty() || (devices.empty() && !to_number(pieces.front())))
      continue;
    // A comma separates figures only where that gives the right number of them; otherwise it is a decimal comma.
    const std::vector<std::string_view> words = pieces.size() == 7 ? pieces : split(code, " \t;\"");
    SkepuLine device{{text.file, line.number}};
    if (words.size() != 7)
      throw InputError(device.where, fmt::format("this line has {} figures; SkePU writes 7: the GPU, three times per "
                                                 "KiB and three latencies",
                                                 words.size()));
    for (std::size_t index = 0; index < device.figures.size(); ++index)
      device.figures.at(index) = parse_number(words[index + 1], device.where);
    if (device.figures[0] == 0 || device.figures[1] == 0)
      throw InputError(device.where, "a time of 0 per KiB is impossible");
    const std::uint64_t id = parse_count(words[0], device.where);
    if (!devices.emplace(id, device).second)
      throw InputError(device.where, fmt::format("GPU {} has two lines; remove one", id));
    if (devices.size() >= limits::memory_nodes)
      throw InputError(device.where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
  }
  if (devices.empty())
    throw InputError({text.file}, "there is no line for any GPU in this SkePU file");
  return devices;
}

} // namespace

Calibration import_skepu(const Text& text, Warnings& warnings) {
  Platform platform = bare_platform();
  platform.description = "Imported from SkePU's bandwidth measures";
  double best_Bps = 0;
  for (const auto& [id, line] : read_skepu_lines(text)) {
    const std::string gpu = host_name(HostKind::Cuda, id);
    const auto [up, down, inner, up_latency, down_latency, inner_latency] = line.figures;
    platform.hosts.push_back({.name = gpu});
    const auto add = [&, &where = line.where](const std::string& src, const std::string& dst, double time, double us) {
      add_copy_route(platform, src, dst,
                     {.bandwidth_Bps = skepu_inverse(time),
                      .latency_s = us / 1e6,
                      .origin = Origin::Imported,
                      .copies = {.queue = src + "-" + dst},
                      .where = where},
                     src != dst ? std::vector<std::string>{"Share"} : std::vector<std::string>{});
    };
    add("RAM", gpu, up, up_latency);
    add(gpu, "RAM", down, down_latency);
    if (inner > 0)
      add(gpu, gpu, inner, inner_latency);
    best_Bps = std::max(best_Bps, skepu_inverse(std::min(up, down)));
  }
  platform.links.push_back({.name = "Share", .bandwidth_Bps = best_Bps, .origin = Origin::Estimated});
  warnings.emplace_back("estimated: the link Share, as fast as the best lone copy, since SkePU measures no contention");
  warnings.emplace_back("SkePU's file does not say whether memory was pinned (its default is pageable): the figures "
                        "serve every kind of memory");
  add_core_hosts(platform, estimated_cores(platform.hosts_of(HostKind::Cuda).size(), warnings));
  return derived_calibration(std::move(platform), Origin::Imported);
}

std::string export_skepu(const Platform& platform, MemoryKind memory, Warnings& warnings) {
  const HostKind kind = platform.hosts_of(HostKind::Cuda).empty() ? HostKind::OpenCL : HostKind::Cuda;
  if (platform.hosts_of(kind).empty())
    throw InputError("this platform has no GPU, and SkePU's file describes nothing else");
  const Paths paths(platform);
  std::string out;
  bool estimated = false;
  for (const Host* gpu : platform.hosts_of(kind)) {
    const NodeId device = paths.node(gpu->name);
    const NodeId ram = paths.node(gpu->near.empty() ? "RAM" : gpu->near);
    const auto us_per_KiB = [&](NodeId src, NodeId dst) {
      // Far beyond any size curve, so that only the slope is left.
      const double slope_s = paths.seconds(src, dst, 128 * GiB, memory) - paths.seconds(src, dst, 64 * GiB, memory);
      return skepu_inverse(static_cast<double>(64 * GiB) / slope_s);
    };
    const auto latency_us = [&](NodeId src, NodeId dst) { return paths.seconds(src, dst, 0, memory) * 1e6; };
    const bool knows_inner = !paths.hops(device, device).empty();
    estimated = estimated || !knows_inner;
    out += fmt::format("{} {:.10g} {:.10g} {:.10g} {:.10g} {:.10g} {:.10g}\n", gpu->name.substr(to_string(kind).size()),
                       us_per_KiB(ram, device), us_per_KiB(device, ram),
                       knows_inner ? us_per_KiB(device, device) : us_per_KiB(ram, device) / 20, latency_us(ram, device),
                       latency_us(device, ram), latency_us(knows_inner ? device : ram, device));
  }
  if (estimated)
    warnings.emplace_back("estimated: copies inside a device, at 20 times the bandwidth of an upload and its latency");
  return out;
}

} // namespace nodetwin

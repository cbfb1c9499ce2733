#include "calibrator/measure/session.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/calibrator/double.hpp"
#include "tests/support/support.hpp"

#include <algorithm>
#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(recovery_test)

enum class Peers { None, Pci, NvSwitch };

/// Two sockets. Each holds half the GPUs, `per_switch` to a PCIe switch. No two paths have the same figures.
Truth server(std::size_t gpus, std::size_t per_switch, Peers peers, bool tree_is_visible = true) {
  const auto socket = [=](std::size_t node) { return node < 2 ? node : (node - 2) / (gpus / 2); };
  const auto group = [=](std::size_t node) { return node < 2 ? gpus : (node - 2) / per_switch; };
  Truth truth{.cores = {8, 8}, .peer_access = peers != Peers::None};
  for (std::size_t node = 2; node < gpus + 2; ++node) {
    truth.gpus.push_back({socket(node)});
    if (tree_is_visible)
      truth.gpus.back().bridges = {fmt::format("root{}", socket(node)), fmt::format("switch{}", group(node)),
                                   fmt::format("port{}", node)};
  }
  truth.path = [=](std::size_t src, std::size_t dst) -> TruePath {
    const auto odd = static_cast<double>(src * 7 + dst * 3) / 180;
    const double far = socket(src) == socket(dst) ? 1 : 0.7;
    if (src < 2 && dst < 2)
      return {1.2e-6, (9 + odd) * 1e9};
    if (src == dst)
      return {3e-6, 700e9};
    if (src < 2)
      return {(6.3 + odd) / far * 1e-6, (22 + odd) * far * 1e9, 0.7};
    if (dst < 2)
      return {(7.6 + odd) / far * 1e-6, (24 + odd) * far * 1e9, 0.9};
    return {(9.4 + odd) * 1e-6, peers == Peers::NvSwitch ? (140 + odd) * 1e9 : (20 + odd) * far * 1e9, 0.95};
  };
  const auto on_pci = [=](std::size_t src, std::size_t dst) { return src < 2 || dst < 2 || peers == Peers::Pci; };
  for (std::size_t id = 0; id < gpus / per_switch; ++id) {
    truth.links.push_back({(26 + 0.3 * static_cast<double>(id)) * 1e9, [=](std::size_t src, std::size_t dst) {
                             return group(dst) == id && group(src) != id && on_pci(src, dst);
                           }});
    truth.links.push_back({29e9, [=](std::size_t src, std::size_t dst) {
                             return group(src) == id && group(dst) != id && on_pci(src, dst);
                           }});
  }
  for (const std::size_t ram : {0, 1}) {
    // The memory takes fewer downloads than the switches can bring, and the other socket gets less still.
    truth.links.push_back({46e9, [=](std::size_t src, std::size_t dst) { return dst == ram && src >= 2; }});
    truth.links.push_back(
        {35e9, [=](std::size_t src, std::size_t dst) { return src == ram && dst >= 2 && socket(dst) != ram; }});
  }
  for (std::size_t node = 2; node < gpus + 2 && peers == Peers::NvSwitch; ++node) {
    truth.links.push_back(
        {150e9, [=](std::size_t src, std::size_t dst) { return src == node && dst >= 2 && dst != node; }});
    truth.links.push_back(
        {160e9, [=](std::size_t src, std::size_t dst) { return dst == node && src >= 2 && src != node; }});
  }
  return truth;
}

Calibration calibrate(const Truth& truth, Effort effort = Effort::Default, bool peer_access = true) {
  const auto footprint = std::make_shared<Footprint>();
  Machine machine = make_double(truth, footprint);
  Calibration calibration = calibrate_bus(machine, {effort, peer_access}, "double", [](std::string_view, double) {});
  BOOST_TEST(footprint->ram_bytes <=
             std::max({GiB, 256 * MiB + 128 * MiB * truth.gpus.size(), 160 * MiB * truth.cores.size()}));
  BOOST_TEST(footprint->largest_gpu_bytes <= std::min(GiB, truth.gpu_bytes / 2));
  BOOST_TEST(!footprint->bound);
  return calibration;
}

/// Every path's figures, read from the matrices by position. Gives the worst error.
double check_paths(const Truth& truth, const Calibration& calibration) {
  const Matrices& matrices = calibration.matrices;
  const std::size_t rams = truth.cores.size();
  const std::size_t nodes = rams + truth.gpus.size();
  BOOST_TEST_REQUIRE(matrices.bandwidth_Bps.nodes.size() == nodes);
  double worst = 0;
  for (std::size_t src = 0; src < nodes; ++src)
    for (std::size_t dst = 0; dst < nodes; ++dst)
      if (src != dst && (truth.peer_access || src < rams || dst < rams)) {
        const TruePath path = truth.path(src, dst);
        const Link* link =
            calibration.platform.find_link(matrices.latency_s.nodes[src] + "-" + matrices.latency_s.nodes[dst]);
        BOOST_TEST_REQUIRE(link != nullptr);
        const double error = std::max({std::abs(matrices.bandwidth_Bps.at(src, dst).value() / path.bandwidth_Bps - 1),
                                       std::abs(matrices.latency_s.at(src, dst).value() / path.latency_s - 1),
                                       std::abs(link->duplex / path.duplex - 1)});
        BOOST_TEST(error <= 0.03, link->name << " is off by " << error);
        worst = std::max(worst, error);
      }
  return worst;
}

/// Each hidden link must have a twin: one of its capacity that all its routes cross, and that slows no other route's
/// lone copy.
double check_links(const Truth& truth, const Calibration& calibration) {
  const Paths paths(calibration.platform);
  double worst = 0;
  for (const TrueLink& hidden : truth.links) {
    double best = 1;
    for (std::uint32_t id = 0; id < calibration.platform.links.size(); ++id) {
      const double error = std::abs(calibration.platform.links[id].bandwidth_Bps / hidden.capacity_Bps - 1);
      if (error < best && std::ranges::all_of(paths.all(), [&](const Path& path) {
            return !hidden.carries(path.src, path.dst) || std::ranges::count(path.links, id) == 1;
          }))
        best = error;
    }
    BOOST_TEST(best <= 0.03, "hidden link " << &hidden - truth.links.data() << " of " << hidden.capacity_Bps
                                            << " is off by " << best);
    worst = std::max(worst, best);
  }
  return worst;
}

void check_recovery(const Truth& truth, const Calibration& calibration) {
  const double paths = check_paths(truth, calibration);
  BOOST_TEST_MESSAGE(fmt::format("{} GPUs: paths within {:.2f}%, shared links within {:.2f}%", truth.gpus.size(),
                                 100 * paths, 100 * check_links(truth, calibration)));
}

Truth workstation() {
  return {.cores = {4}, .gpus = {{}}, .path = [](std::size_t src, std::size_t dst) -> TruePath {
            return src == dst ? TruePath{3e-6, 500e9}
                   : src == 0 ? TruePath{6.4e-6, 40e9, 0.6}
                              : TruePath{97.3e-6, 46e9, 0.8};
          }};
}

BOOST_AUTO_TEST_CASE(eight_gpus_behind_pci_switches) {
  const Truth truth = server(8, 2, Peers::Pci);
  const Calibration calibration = calibrate(truth);
  check_recovery(truth, calibration);
  BOOST_TEST(calibration.platform.find_link("PCI:switch3:uploads") != nullptr);
  BOOST_TEST(calibration.platform.find_host("CUDA7")->near == "RAM1");
}

/// With CUDA10 to CUDA15 beside CUDA1, a second RAM row before the GPUs, and peer figures down to the last GPU.
BOOST_AUTO_TEST_CASE(sixteen_gpus_on_an_nvswitch) {
  const Truth truth = server(16, 4, Peers::NvSwitch);
  const Calibration calibration = calibrate(truth);
  check_recovery(truth, calibration);
  BOOST_TEST(calibration.matrices.latency_s.nodes.at(12) == "CUDA10");
  BOOST_TEST(calibration.affinity.at(10).ram_nodes == (std::vector<std::string>{"RAM1", "RAM"}));
  BOOST_TEST(calibration.affinity.at(10).cores.front() == "CPU8");
  BOOST_TEST(calibration.affinity.at(1).cores.front() == "CPU0");
  // Host copies do not cross the NVLink ports, nor peer copies the switches.
  for (const std::string& link : calibration.platform.find_route("CUDA1", "CUDA10")->links)
    BOOST_TEST(!link.starts_with("PCI:"));
  for (const std::string& link : calibration.platform.find_route("RAM", "CUDA1")->links)
    BOOST_TEST(!link.ends_with(":in"));
}

BOOST_AUTO_TEST_CASE(switches_that_the_topology_hides_are_found_by_pairs) {
  const Truth truth = server(8, 2, Peers::None, false);
  const Calibration calibration = calibrate(truth);
  check_recovery(truth, calibration);
  const Link& staged = *calibration.platform.find_link("CUDA0-CUDA7");
  BOOST_TEST(staged.copies.via == "RAM");
  BOOST_CHECK_CLOSE(staged.bandwidth_Bps, 1 / (1 / truth.path(2, 0).bandwidth_Bps + 1 / truth.path(0, 9).bandwidth_Bps),
                    3);
}

BOOST_AUTO_TEST_CASE(gpus_that_share_nothing_get_no_bottleneck) {
  Truth truth = server(4, 1, Peers::None);
  truth.links.clear();
  for (const Link& link : calibrate(truth).platform.links)
    BOOST_TEST(!(link.name.ends_with("loads") || link.name.ends_with("both")), link.name);
}

BOOST_AUTO_TEST_CASE(no_peer_stages_even_where_peer_access_is_possible) {
  BOOST_TEST(
      calibrate(server(2, 1, Peers::NvSwitch), Effort::Quick, false).platform.find_link("CUDA1-CUDA0")->copies.via ==
      "RAM1");
}

/// The download's latency is far from the upload's, and an eighth of a 32 MiB copy: counted twice, it would show.
BOOST_AUTO_TEST_CASE(each_way_has_its_own_latency_which_is_not_inside_the_bandwidth) {
  const Truth truth = workstation();
  const Calibration calibration = calibrate(truth, Effort::Quick);
  check_paths(truth, calibration);
  BOOST_CHECK_CLOSE(Paths(calibration.platform).seconds(1, 0, 32 * MiB), 97.3e-6 + 32.0 * MiB / 46e9, 1);
}

BOOST_AUTO_TEST_CASE(queues_overlap_and_memory_kinds_are_recovered) {
  Truth truth = workstation();
  const Platform platform = calibrate(truth).platform;
  BOOST_TEST(platform.find_link("RAM-CUDA0")->copies.queue == "CUDA0:upload");
  BOOST_CHECK_CLOSE(platform.find_link("CUDA0-RAM")->copies.overlap, 0.75, 3);
  BOOST_CHECK_CLOSE(Paths(platform).seconds(0, 1, 10'000'000, MemoryKind::Pageable), 6.4e-6 + 750e-6, 1);
  BOOST_CHECK_CLOSE(platform.find_link("Share")->bandwidth_Bps, 24e9 + 36.8e9, 3);
  truth.queues = false;
  BOOST_TEST(calibrate(truth).platform.find_link("RAM-CUDA0")->copies.queue.empty());
}

BOOST_AUTO_TEST_CASE(many_outliers_and_a_clock_that_jumps_back_spoil_nothing) {
  Truth truth = workstation();
  truth.outliers = 0.03;
  truth.clock_faults = 0.01;
  check_paths(truth, calibrate(truth));
}

BOOST_AUTO_TEST_CASE(a_small_device_gets_small_copies) {
  Truth truth = workstation();
  truth.gpu_bytes = 16 * MiB;
  const Calibration calibration = calibrate(truth, Effort::Quick);
  BOOST_CHECK_CLOSE(calibration.platform.find_link("RAM-CUDA0")->bandwidth_Bps, 40e9, 3);
}

BOOST_AUTO_TEST_CASE(affinity_follows_the_measurements_where_the_topology_is_wrong) {
  Truth truth = server(2, 1, Peers::None);
  truth.gpus[1].near = 0;
  BOOST_TEST(calibrate(truth, Effort::Quick).affinity.at(1).ram_nodes.front() == "RAM1");
}

BOOST_AUTO_TEST_CASE(a_gpu_seen_twice_has_one_bus) {
  Truth truth = workstation();
  truth.gpus.push_back({.name = "OpenCL0", .pci = "0"});
  const Platform platform = calibrate(truth, Effort::Quick).platform;
  BOOST_TEST(platform.find_host("OpenCL0")->same_as == "CUDA0");
  BOOST_TEST(platform.find_link("RAM-OpenCL0")->copies.queue == platform.find_link("RAM-CUDA0")->copies.queue);
  BOOST_CHECK_CLOSE(platform.find_link("Share")->bandwidth_Bps, 24e9 + 36.8e9, 3);
}

BOOST_AUTO_TEST_CASE(noise_a_slow_link_and_far_cores_are_warned_of) {
  Truth truth = server(2, 1, Peers::None);
  BOOST_TEST(calibrate(truth, Effort::Quick).measurements->provenance.warnings.empty());
  truth.noise = 0.3;
  truth.link_Bps = 126e9;
  truth.cores = {8, 0};
  const Calibration calibration = calibrate(truth, Effort::Quick);
  std::string all;
  for (const std::string& warning : calibration.measurements->provenance.warnings)
    all += warning;
  for (const char* part : {"noisy", "uploads to CUDA0 reach", "no usable core is beside CUDA1"})
    BOOST_TEST(contains(all, part), part);
}

BOOST_AUTO_TEST_CASE(a_driver_that_picks_the_numa_node_itself_is_found_out) {
  Truth truth = server(2, 1, Peers::None);
  truth.pins_on = 1;
  check_told(calibrate(truth, Effort::Quick).measurements->provenance.warnings, {"pinned", "RAM1"});
}

BOOST_AUTO_TEST_CASE(eight_numa_nodes_still_get_large_copies) {
  Truth truth = workstation();
  truth.cores.assign(8, 1);
  truth.path = [](std::size_t /*src*/, std::size_t /*dst*/) { return TruePath{5e-6, 20e9}; };
  std::uint64_t largest = 0;
  const Calibration calibration = calibrate(truth);
  for (const Experiment& experiment : calibration.measurements->experiments)
    if (experiment.copies.front().src == "RAM7" && experiment.copies.front().dst == "CUDA0")
      largest = std::max(largest, experiment.copies.front().bytes);
  BOOST_TEST(largest >= 32 * MiB);
}

BOOST_AUTO_TEST_SUITE_END()

#include "simplatform/engine/copy_list.hpp"
#include "simplatform/interchange/import.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(hwloc_test)

Text sample() {
  return sample_text("interchange/fixtures/topology.xml");
}

Platform read(const Text& text) {
  Warnings warnings;
  return import_text(text, warnings).platform;
}

BOOST_AUTO_TEST_CASE(hosts_are_cores_their_numa_nodes_and_gpus_that_compute) {
  const Platform platform = read(sample());
  BOOST_TEST(platform.memory_nodes() == (std::vector<std::string>{"RAM", "RAM1", "CUDA0", "CUDA1", "OpenCL0"}));
  BOOST_TEST(platform.hosts_of(HostKind::Cpu).size() == 2U);
  BOOST_TEST(platform.find_host("CUDA1")->memory_bytes == MiB);
  BOOST_TEST(platform.find_host("OpenCL0")->near == "RAM1");
  for (const Link& link : platform.links)
    BOOST_TEST((link.origin == Origin::Estimated));
}

BOOST_AUTO_TEST_CASE(rates_are_a_part_of_the_wires_and_a_switch_is_shared) {
  const Platform platform = read(sample());
  BOOST_TEST(Paths(platform).bandwidth_Bps(0, 2) == 8e9);
  BOOST_TEST(Paths(platform).bandwidth_Bps(2, 3) == 45e9);
  const std::vector<Copy> uploads{{"RAM", "CUDA0", 4'000'000}, {"RAM", "CUDA1", 4'000'000, MemoryKind::Pinned, 1}};
  BOOST_CHECK_CLOSE(simulate_copies(platform, uploads).front().end_s, 1010e-6, 1e-4);
}

BOOST_AUTO_TEST_CASE(nvlink_to_the_processor_replaces_pcie) {
  BOOST_TEST(Paths(read(edited(sample(), "OSDev:10", "Package:2"))).bandwidth_Bps(0, 2) == 45e9);
}

BOOST_AUTO_TEST_CASE(format_1_nests_everything_in_numa_nodes) {
  const Platform platform = read({"v1", R"(<topology><object type="Machine">
    <object type="NUMANode"><object type="Core"/></object>
    <object type="NUMANode"><object type="Core"/><object type="PCIDev" pci_busid="1" pci_type="0302 [10de:0001]"/></object>
    </object></topology>)"});
  BOOST_TEST(platform.find_host("CUDA0")->near == "RAM1");
  BOOST_TEST(Paths(platform).bandwidth_Bps(1, 2) == 0.8 * 15.75e9);
}

BOOST_AUTO_TEST_CASE(damage_is_refused_with_file_line_and_cause) {
  const auto check = [](const Text& text, const std::vector<std::string>& parts) {
    check_error([&] { read(text); }, ExitCode::BadInput, parts);
  };
  check(cut_at(sample(), "<distances"), {"topology.xml:", "truncated"});
  check(edited(sample(), "version=\"2.0", "version=\"4.0"), {":3: ", "newer"});
  check(edited(sample(), "speed=\"20", "speed=\"-20"), {":27: ", "impossible"});
  check(edited(sample(), "0000:02:00.0", "0000:01:00.0"), {":16: ", "two GPUs"});
  check(edited(sample(), "0 50000 50000 0", "0 50000"), {":32: ", "2 figures"});
}

BOOST_AUTO_TEST_SUITE_END()

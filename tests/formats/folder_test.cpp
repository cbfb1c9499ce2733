#include "simplatform/formats/folder.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(folder_test)

struct CopiedPlatform : Scratch {
  CopiedPlatform() { fs::copy(source_dir() / "tests/formats/format-1", path()); }
  Calibration load() { return load_calibration(path(), warnings); }
  Warnings warnings;
};

BOOST_FIXTURE_TEST_CASE(a_format_1_platform_always_opens, CopiedPlatform) {
  const Calibration calibration = load();
  BOOST_TEST(warnings.empty());
  BOOST_CHECK_CLOSE(Paths(calibration.platform).seconds(0, 1, 2'000'000, MemoryKind::Pageable), 8040e-6, 1e-9);
  BOOST_TEST(calibration.matrices.latency_s.at(1, 0).value() == 20e-6);
  BOOST_TEST(calibration.affinity.at(0).cores.at(0) == "CPU1");
  BOOST_TEST(calibration.kernels.overheads.allocate_s == 5e-6);
  BOOST_TEST(calibration.measurements.value().trials.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_folder_written_again_is_the_same, CopiedPlatform) {
  const std::map<std::string, std::string> files = folder_files(load());
  BOOST_TEST(files.size() == 6U);
  for (const auto& [name, content] : files)
    write(name, content);
  BOOST_TEST((folder_files(load()) == files));
}

BOOST_AUTO_TEST_CASE(a_missing_file_asks_for_a_calibration_and_a_damaged_one_is_bad_input) {
  for (const char* name : {"platform.xml", "bandwidth.tsv", "latency.tsv", "affinity.tsv"}) {
    CopiedPlatform copy;
    fs::remove(copy / name);
    check_error([&] { copy.load(); }, ExitCode::NotCalibrated, {name, "nodetwin-calibrate"});
    copy.write(name, "");
    check_error([&] { copy.load(); }, ExitCode::BadInput, {name});
  }
}

BOOST_FIXTURE_TEST_CASE(matrices_follow_the_nodes_of_an_edited_xml, CopiedPlatform) {
  write("platform.xml", edited(read_text(*this / "platform.xml"), "OpenCL0", "OpenCL1").content);
  const Calibration calibration = load();
  BOOST_TEST(warnings.size() == 2U);
  BOOST_TEST(calibration.matrices.bandwidth_Bps.nodes.back() == "OpenCL1");
  BOOST_TEST(!calibration.matrices.bandwidth_Bps.at(0, 2));
  BOOST_TEST(calibration.affinity.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_bare_xml_file_gets_its_matrices_from_its_routes, CopiedPlatform) {
  const Calibration calibration = load_calibration(*this / "platform.xml", warnings);
  BOOST_CHECK_CLOSE(calibration.matrices.bandwidth_Bps.at(2, 1).value(), 1 / (1 / 1.5e9 + 1 / 1e9), 1e-9);
}

BOOST_AUTO_TEST_SUITE_END()

#include "simplatform/interchange/import.hpp"
#include "simplatform/interchange/skepu.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(skepu_test)

Text sample() {
  return sample_text("interchange/fixtures/bandwidthMeasures.dat");
}

Calibration read(const Text& text) {
  Warnings warnings;
  return import_text(text, warnings);
}

BOOST_AUTO_TEST_CASE(times_are_per_kibibyte_and_lines_come_in_any_order) {
  for (const Text& text : {sample(), edited(sample(), " ", ","), Text{"x.txt", "My GPUs\r\n" + sample().content}}) {
    const Paths paths(read(text).platform);
    BOOST_CHECK_CLOSE(paths.seconds(0, 1, 1000 * KiB), 112.4e-6, 1e-9);
    BOOST_CHECK_CLOSE(paths.seconds(2, 0, 1000 * KiB), 269e-6, 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(import_then_export_keeps_every_figure) {
  Warnings warnings;
  BOOST_TEST(export_skepu(read(sample()).platform, MemoryKind::Pageable, warnings) ==
             "0 0.1024 0.2048 0.005 10 11 2\n1 0.128 0.256 0.004 12 13 3\n");
  BOOST_TEST(warnings.empty());
}

BOOST_AUTO_TEST_CASE(export_then_import_keeps_the_figures_of_ram_and_each_gpu) {
  std::mt19937 random(6);
  for (int round = 0; round < 30; ++round) {
    const Platform platform = random_platform(random);
    Warnings warnings;
    const Paths before(platform);
    const Paths after(read({"b.dat", export_skepu(platform, MemoryKind::Pinned, warnings)}).platform);
    for (NodeId gpu = 1; gpu < before.nodes().size(); ++gpu) {
      BOOST_CHECK_CLOSE(after.bandwidth_Bps(gpu, 0), before.bandwidth_Bps(gpu, 0), 1e-6);
      BOOST_CHECK_CLOSE(after.latency_s(0, gpu), before.latency_s(0, gpu), 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(damage_is_refused_with_file_line_and_cause) {
  const auto check = [](const Text& text, const std::string& cause) {
    check_error([&] { read(text); }, ExitCode::BadInput, {".dat:2: ", cause});
  };
  check(edited(sample(), "0.1024", "0"), "impossible");
  check(edited(sample(), "0.1024", "nan"), "impossible");
  check(edited(sample(), "0.1024", "0,1024"), "comma");
  check(edited(sample(), "\n0 ", "\n1 "), "two lines");
  check(cut_at(sample(), "10 11"), "SkePU writes 7");
}

BOOST_AUTO_TEST_SUITE_END()

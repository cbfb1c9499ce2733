#include "simplatform/analysis/check.hpp"
#include "simplatform/analysis/diff.hpp"
#include "simplatform/interchange/assembly.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(analysis_test)

Calibration measured(const std::function<void(Platform&)>& change = [](Platform&) {}) {
  Platform platform = round_platform(2, 3);
  double step = 0;
  for (Link& link : platform.links)
    link.bandwidth_Bps += ++step;
  change(platform);
  return derived_calibration(platform, Origin::Measured);
}

void check_finds(const Calibration& calibration, bool is_error, const std::string& kind, const std::string& part) {
  const std::vector<Finding> findings = check_calibration(calibration);
  BOOST_TEST_REQUIRE(findings.size() == 1U);
  BOOST_TEST(findings[0].is_error == is_error);
  BOOST_TEST(findings[0].kind == kind);
  BOOST_TEST(contains(findings[0].message, part), findings[0].message);
}

BOOST_AUTO_TEST_CASE(a_sound_platform_has_no_finding) {
  BOOST_TEST(check_calibration(measured()).empty());
}

BOOST_AUTO_TEST_CASE(a_hand_edit_is_a_warning) {
  Calibration calibration = measured();
  calibration.platform.find_link("RAM-CUDA1")->bandwidth_Bps = 0.9e9;
  check_finds(calibration, false, "mismatch", "'RAM-CUDA1'");
  calibration = measured();
  calibration.platform.find_link("RAM-CUDA1")->latency_s = 0;
  check_finds(calibration, false, "zero-latency", "RAM to CUDA1");
}

BOOST_AUTO_TEST_CASE(an_unreachable_device_and_a_measured_zero_latency_are_errors) {
  check_finds(measured([](Platform& platform) { platform.routes.pop_back(); }), true, "unreachable", "CUDA2 to RAM");
  check_finds(measured([](Platform& platform) { platform.links.back().latency_s = 0; }), true, "zero-latency", "CUDA2");
}

BOOST_AUTO_TEST_CASE(a_slow_gpu_stands_out_only_among_its_like) {
  Calibration calibration =
      measured([](Platform& platform) { platform.find_link("RAM-CUDA1")->bandwidth_Bps = 0.5e9; });
  check_finds(calibration, false, "slow-device", "CUDA1");
  calibration.platform.find_host("CUDA1")->model = "an older one";
  BOOST_TEST(check_calibration(calibration).empty());
}

BOOST_AUTO_TEST_CASE(duplicate_rows_are_found_in_matrices_and_kernel_models) {
  check_finds(derived_calibration(round_platform(1, 2), Origin::Imported), false, "duplicate", "CUDA0 and CUDA1");
  Calibration calibration = measured();
  calibration.kernels.models = {{.kernel = "k", .device = "CPU", .history = {{1, 8}, {2, 8}, {1, 8}}}};
  check_finds(calibration, false, "duplicate", "00000001");
}

BOOST_AUTO_TEST_CASE(a_change_is_real_only_beyond_the_spread) {
  const auto is_real = [](double factor, double spread) {
    const auto with = [&](double bandwidth_Bps) {
      return measured([&](Platform& platform) {
        platform.links.back().bandwidth_Bps = bandwidth_Bps;
        platform.links.back().spread = spread;
      });
    };
    const std::vector<Change> changes = diff_calibrations(with(1e9), with(factor * 1e9));
    BOOST_TEST_REQUIRE(changes.size() == 1U);
    BOOST_TEST(changes[0].what == "CUDA2-RAM bandwidth");
    BOOST_TEST(diff_calibrations(with(factor * 1e9), with(1e9)).at(0).is_real == changes[0].is_real);
    return changes[0].is_real;
  };
  BOOST_TEST(!is_real(1.02, 0.001));
  BOOST_TEST(!is_real(1.08, 0));
  BOOST_TEST(is_real(1.09, 0));
  BOOST_TEST(is_real(1.08, 0.01));
  BOOST_TEST(!is_real(1.08, 0.04)); // 2 * sqrt(2) * 4% = 11.3%
  BOOST_TEST(is_real(1.12, 0.04));
  BOOST_TEST(diff_calibrations(measured(), measured()).empty());
}

BOOST_AUTO_TEST_CASE(a_lost_gpu_is_a_real_change) {
  const std::vector<Change> changes =
      diff_calibrations(measured(), derived_calibration(round_platform(2, 2), Origin::Measured));
  BOOST_TEST_REQUIRE(changes.size() == 5U);
  BOOST_TEST(changes[0].what == "CUDA hosts");
  BOOST_TEST((changes[1].is_real && !changes[1].after));
}

BOOST_AUTO_TEST_SUITE_END()

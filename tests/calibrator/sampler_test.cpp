#include "calibrator/measure/sampler.hpp"
#include "tests/support/support.hpp"

#include <random>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(sampler_test)

constexpr StoppingRule rule{.min_rounds = 5, .max_rounds = 40, .precision = 0.01, .budget_s = 1e9};

Probe noisy(double seconds, double deviation) {
  return [=, random = std::mt19937(3)]() mutable {
    return std::vector{seconds * std::exp(std::normal_distribution(0.0, deviation)(random))};
  };
}

BOOST_AUTO_TEST_CASE(a_quiet_probe_stops_early_and_a_noisy_one_late) {
  BOOST_TEST(sample({noisy(1, 0.001)}, rule)[0][0].samples == 5);
  BOOST_TEST(sample({noisy(1, 0.3)}, rule)[0][0].samples == 40);
}

BOOST_AUTO_TEST_CASE(the_budget_ends_a_noisy_run_but_not_its_first_rounds) {
  BOOST_TEST(sample({noisy(1, 0.3)}, {5, 40, 0.01, 0.5})[0][0].samples == 5);
}

BOOST_AUTO_TEST_CASE(an_outlier_moves_nothing) {
  BOOST_TEST(summarise({2, 2, 1000, 2, 2}).median_s == 2);
  BOOST_TEST(summarise({2, 1000, 1000, 2, 2}).median_s == 2);
}

BOOST_AUTO_TEST_CASE(a_machine_with_two_speeds_gives_a_time_between_them) {
  std::vector<double> times(21, 1.0);
  std::fill_n(times.begin(), 10, 1.1);
  const double mostly_fast = summarise(times).median_s;
  times[10] = 1.1;
  BOOST_CHECK_CLOSE(summarise(times).median_s, mostly_fast, 2); // The plain median would jump by 10%.
}

BOOST_AUTO_TEST_CASE(the_first_run_and_negative_durations_are_dropped) {
  const Probe faulty = [run = 0]() mutable { return std::vector{++run == 1 ? 50.0 : run % 2 == 0 ? -3.0 : 1.0}; };
  const Timing timing = sample({faulty}, rule)[0][0];
  BOOST_TEST(timing.p10_s == 1);
  BOOST_TEST(timing.p90_s == 1);
  check_error([] { sample({[] { return std::vector{-1.0}; }}, rule); }, ExitCode::MachineFailed, {"clock"});
}

BOOST_AUTO_TEST_CASE(a_drift_weighs_on_all_probes_alike) {
  double slowdown = 1;
  const Probe drifting = [&] { return std::vector{slowdown += 0.0002}; };
  const auto timings = sample(std::vector(50, drifting), rule);
  BOOST_TEST(slowdown > 1.05);
  BOOST_CHECK_CLOSE(timings.front()[0].median_s, timings.back()[0].median_s, 1);
}

BOOST_AUTO_TEST_SUITE_END()

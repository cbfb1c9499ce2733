#include "calibrator/measure/kernels.hpp"
#include "calibrator/measure/pingpong.hpp"
#include "calibrator/measure/session.hpp"
#include "tests/calibrator/double.hpp"
#include "tests/support/support.hpp"
#include <algorithm>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(kernels_test)

const Progress silent = [](std::string_view, double) {};

Truth round_machine() {
  return {.cores = {2},
          .gpus = {{}},
          .path =
              [](std::size_t, std::size_t) {
                return TruePath{10e-6, 1e10};
              },
          .noise = 0,
          .outliers = 0};
}

BOOST_AUTO_TEST_CASE(a_first_call_is_told_apart_from_the_usual_time) {
  Machine machine = make_double(round_machine());
  Warnings warnings;
  const KernelModels kernels{measure_kernels(machine, {200, 100}, silent, warnings)};
  BOOST_TEST(kernels.models.size() == 14);
  const Prediction known = Predictor(kernels).predict("dgemm", "CUDA0", 3 * 200 * 200 * 8).value();
  BOOST_CHECK_CLOSE(known.seconds, 8e-6, 0.1);
  BOOST_CHECK_CLOSE(known.first_call_s, 0.1, 0.1);
  BOOST_TEST(known.flops == 16e6);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("strsm", "CUDA0", 2 * 150 * 150 * 4).value().seconds, 3.375e-6, 0.1);
}

BOOST_AUTO_TEST_CASE(tiles_that_do_not_fit_are_left_out) {
  Truth truth = round_machine();
  truth.gpu_bytes = 2 * MiB;
  Machine machine = make_double(truth);
  Warnings warnings;
  // Half the memory holds four tiles of floats, or two of doubles.
  BOOST_TEST(measure_kernels(machine, {256}, silent, warnings).size() == 6 + 5);
}

BOOST_AUTO_TEST_CASE(a_pipeline_is_stored_with_the_work_that_it_ran) {
  Machine machine = make_double(round_machine());
  const std::vector<ProgramTrial> trials = measure_pipelines(machine, silent);
  const auto trial = std::ranges::find(trials, "multiply in chunks of 16 MiB, 1 stream, pinned", &ProgramTrial::name);
  BOOST_TEST_REQUIRE((trial != trials.end()));
  BOOST_CHECK_CLOSE(trial->real.median_s, 128.0 * MiB / 1e10 + 16 * 2048e-12 * 2048 * 2048, 0.1);
  BOOST_TEST(Json::parse(trial->workload)["tasks"].size() == 4 * (1 + 4 + 1));
}

BOOST_AUTO_TEST_CASE(a_round_trip_is_two_waited_copies) {
  Machine machine = make_double(round_machine());
  Warnings warnings;
  BOOST_CHECK_CLOSE(measure_pingpong(machine, {"RAM", "CUDA0", 1'000'000}, 7, true, warnings), 14 * 110e-6, 1e-3);
}

BOOST_AUTO_TEST_SUITE_END()

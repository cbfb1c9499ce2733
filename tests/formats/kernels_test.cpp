#include "simplatform/formats/kernels_json.hpp"
#include "tests/support/samples.hpp"
#include <cmath>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(kernels_test)

Text sample() {
  return sample_text("formats/format-1/kernels.json");
}

BOOST_AUTO_TEST_CASE(the_footprint_wins_then_the_size_then_a_regression) {
  KernelModels kernels = read_kernels_json(sample());
  kernels.models[0].history.push_back({.footprint = 7, .bytes = 1000, .mean_s = 6e-5, .count = 30});
  BOOST_TEST(Predictor(kernels).predict("scale", "CUDA3", 1000, 7)->seconds == 6e-5);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("scale", "CUDA3", 1000)->seconds, (10 * 2e-5 + 30 * 6e-5) / 40, 1e-9);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("scale", "CUDA3", 2000)->seconds, 12e-6, 1e-9);
  BOOST_TEST(!Predictor(kernels).predict("scale", "CUDA3", 2000)->extrapolated);
  BOOST_TEST(Predictor(kernels).predict("scale", "CUDA3", 9000)->extrapolated);
  BOOST_TEST(!Predictor(kernels).predict("scale", "CPU0", 1000));
}

BOOST_AUTO_TEST_CASE(a_host_wins_over_its_kind_and_is_no_prefix_of_another) {
  KernelModels kernels = read_kernels_json(sample());
  kernels.models.push_back({.kernel = "scale", .device = "CUDA1", .history = {{.bytes = 1000, .mean_s = 1}}});
  BOOST_TEST(Predictor(kernels).predict("scale", "CUDA1", 1000)->seconds == 1);
  BOOST_TEST(Predictor(kernels).predict("scale", "CUDA10", 1000)->seconds == 2e-5);
}

BOOST_AUTO_TEST_CASE(regressions_recover_the_law_that_made_the_samples) {
  std::mt19937 random(4);
  for (int round = 0; round < 50; ++round) {
    const double exponent = std::uniform_real_distribution(0.7, 2.0)(random);
    const double offset_s = round % 2 * 1e-5;
    KernelModel model;
    for (std::uint64_t bytes = 1000; bytes < 2'000'000; bytes *= 4)
      model.history.push_back({.bytes = bytes, .mean_s = 1e-10 * std::pow(bytes, exponent) + offset_s});
    fit_regressions(model);
    const PowerLaw law = (offset_s > 0 ? model.power_offset : model.power).value();
    BOOST_CHECK_CLOSE(law.b, exponent, 0.01);
    BOOST_CHECK_CLOSE(law.c, offset_s, 0.1);
    const std::string json = write_kernels_json({{{"k", "CPU", Origin::Measured, model.history, law}}});
    BOOST_TEST(write_kernels_json(read_kernels_json({"k.json", json})) == json);
  }
}

BOOST_AUTO_TEST_CASE(damage_and_misspelt_keys_are_refused) {
  const auto check = [](const std::string& from, const std::string& to, const std::vector<std::string>& parts) {
    check_error([&] { read_kernels_json(edited(sample(), from, to)); }, ExitCode::BadInput, parts);
  };
  check("2e-5", "-2e-5", {"kernels.json:8: ", "mean_s"});
  check("first_call_s", "firstcall_s", {":5: ", "spelling"});
  check("\"CUDA\"", "\"GPU\"", {"CUDA1"});
  check("0000abcd", "0000abcdef012", {"hexadecimal"});
  check("\"format\": 1", "\"format\": 2", {"upgrade"});
}

BOOST_AUTO_TEST_SUITE_END()

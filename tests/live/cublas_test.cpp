#include "tests/support/round_case.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(cublas_test)

#ifdef NODETWIN_HAS_CUBLAS

/// The GPU that cublas_cases.cpp expects. It is so slow that a call's bytes or its operations decide its time. It has
/// no compute capability, so no real call corrects its model.
Platform platform_with_round_rates() {
  Platform platform = round_platform(1, 1);
  Gpu& gpu = platform.hosts.back().gpu;
  gpu.achieved_memory = {1e9, Origin::Measured};
  using enum NumberType;
  for (const auto& [type, rate] :
       {std::pair{Fp64, 1e10}, {Fp32, 2e10}, {Tf32, 4e10}, {Fp16, 8e10}, {Bf16, 32e10}, {Fp8, 64e10}})
    gpu.achieved_flops[type] = {rate, Origin::Measured};
  return platform;
}

struct Blas : RoundCase {
  Blas() : RoundCase(platform_with_round_rates()) {}

  const std::string program = (build_dir() / "tests/bin/cublas-cases").string();

  Outcome start(const std::string& name, const std::string& options = "m.xml") const {
    return run(fmt::format("nodetwin run {} -- '{}' {}", options, program, name));
  }
  /// Each line has a name, a figure and the one expected.
  static void check_lines(const Outcome& outcome, std::size_t count, double tolerance) {
    BOOST_TEST_REQUIRE(outcome.code == 0, outcome.err);
    const std::vector<Line> lines = split_lines(outcome.out);
    BOOST_TEST(lines.size() == count);
    for (const Line& line : lines) {
      const std::vector<std::string_view> words = split(line.text);
      const double expected = std::stod(std::string(words.at(2)));
      BOOST_TEST(std::abs(std::stod(std::string(words.at(1))) - expected) <= tolerance * std::abs(expected), line.text);
    }
  }
  /// Of one dgemm of order 8,192.
  Json result_with(const std::string& options) const {
    const Outcome outcome = start("dgemm", "--result r.json " + options);
    BOOST_TEST_REQUIRE(outcome.code == 0, outcome.err);
    BOOST_TEST(!contains(outcome.err, "warning"), outcome.err);
    return Json::parse(read("r.json"));
  }
  double seconds_with(const std::string& options) const { return result_with(options)["makespan_s"].get<double>(); }
};

BOOST_FIXTURE_TEST_CASE(each_form_of_levels_1_and_2_takes_the_time_of_its_bytes, Blas) {
  check_lines(start("streaming"), 258, 0.01);
}

BOOST_FIXTURE_TEST_CASE(each_form_of_level_3_takes_the_time_of_its_operations_in_the_type_that_its_mode_allows, Blas) {
  // The matrix units lose up to 15% to the power limit in kernels this long. The types' rates are twice apart.
  check_lines(start("products"), 138, 0.15);
  check_lines(run(fmt::format("NVIDIA_TF32_OVERRIDE=0 nodetwin run m.xml -- '{}' tf32", program)), 2, 0.05);
}

BOOST_FIXTURE_TEST_CASE(calls_keep_to_their_stream_can_be_captured_and_wait_for_results_on_the_host, Blas) {
  check_lines(start("order", "m.xml --kernel-results float=3"), 10, 0.01);
  BOOST_TEST(contains(start("order").err, "read a result 3 times"));
}

BOOST_FIXTURE_TEST_CASE(what_a_call_writes_is_a_result_wherever_it_lies, Blas) {
  const Outcome stopped = start("residual");
  BOOST_TEST((stopped.out == "1" && contains(stopped.err, "'cublasDnrm2' may leave a result")), stopped.err);
  BOOST_TEST(start("residual", "m.xml --kernel-results double=1").out == "100");
  BOOST_TEST(contains(start("hidden-residual").err, "leaves a result in over 4 KiB"));
  check_lines(start("downloads", "m.xml --kernel-results float=3"), 2, 0);
  BOOST_TEST(contains(start("downloads").err, "double=1 for doubles"));
}

BOOST_FIXTURE_TEST_CASE(an_operand_outside_the_gpus_own_memory_gets_a_warning, Blas) {
  const std::string summary = start("memories", "h800x8").err;
  for (const char* warning :
       {"kernel 'cublasSaxpy' may read or write the host's", "kernel 'cublasSgemm' may read or write a peer",
        "cublasScopy is given", "cublasSscal is given"})
    BOOST_TEST(contains(summary, warning), summary);
  BOOST_TEST(!contains(summary, "cublasDscal"), summary);
}

BOOST_FIXTURE_TEST_CASE(an_assumed_rate_or_an_unmeasured_shape_gets_a_warning, Blas) {
  const std::string summary = start("doubtful", "rtx-4090").err;
  for (const char* warning : {"(cublasGemmEx) are estimated at an assumed rate", "sums in fp16", "FAST_16F",
                              "gets no workspace", "(cublasSgemm) have a shape"})
    BOOST_TEST(contains(summary, warning), summary);
  const Outcome given = start("doubtful", "h100 --kernel 'cublas*=1ms'");
  BOOST_TEST((given.code == 0 && !contains(given.err, "some calls") && !contains(given.err, "sums in fp16")),
             given.err);
}

BOOST_FIXTURE_TEST_CASE(the_host_pays_for_each_kernel_that_a_real_call_launches, Blas) {
  check_lines(start("host-costs", "h100-sxm"), 2, 0.01);
}

BOOST_FIXTURE_TEST_CASE(the_loading_of_code_is_named_and_a_timer_around_it_gets_a_warning, Blas) {
  // 65 ms for fp32, 80 for fp16 and 40 for fp64.
  const std::string summary = start("cold", "h100").err;
  BOOST_TEST(contains(summary, "about 185 ms"), summary);
  BOOST_TEST(contains(summary, "first call of cuBLAS (cublasDgemm) without"), summary);
}

BOOST_FIXTURE_TEST_CASE(whole_programs_print_what_they_did_on_an_h100, Blas) {
  const fs::path timer = build_dir() / "tests/bin/cublas-times";
  if (!fs::exists(timer))
    return;
  const fs::path real = source_dir() / "tests/benchmarks/real-cublas/h100/times.txt";
  const Outcome cases = run(fmt::format("grep -v '^#' '{}' | awk 'NR % 4 == 0' | tee real.txt | cut -d ' ' -f 1-10 | "
                                        "nodetwin run h100 --drop-bytes -- '{}'",
                                        real.string(), timer.string()));
  const std::string real_text = read("real.txt");
  const std::vector<Line> real_lines = split_lines(real_text);
  const std::vector<Line> lines = split_lines(cases.out);
  BOOST_TEST_REQUIRE((lines.size() == real_lines.size() && lines.size() > 300U), cases.err);
  const auto time_in = [](const Line& line) { return std::stod(std::string(split(line.text).at(10))); };
  std::vector<double> errors;
  for (std::size_t index = 0; index < lines.size(); ++index)
    errors.push_back(std::abs(time_in(lines[index]) / time_in(real_lines[index]) - 1));
  std::ranges::sort(errors);
  BOOST_TEST(errors[errors.size() / 2] < 0.08);
  BOOST_TEST(errors[errors.size() * 9 / 10] < 0.3);
}

BOOST_FIXTURE_TEST_CASE(an_operand_is_in_the_cache_until_others_push_it_out, Blas) {
  check_lines(start("cache"), 3, 0.01);
}

BOOST_FIXTURE_TEST_CASE(a_gpu_without_fp8_refuses_such_a_product, Blas) {
  check_lines(start("fp8", "a100-sxm"), 1, 0);
}

BOOST_FIXTURE_TEST_CASE(the_estimate_has_a_range_and_its_grounds_and_the_user_can_override_it, Blas) {
  const double estimate_s = 2 * std::pow(8192, 3) / 1e10;
  const Json result = result_with("m.xml");
  BOOST_CHECK_CLOSE(result["makespan_s"].get<double>(), estimate_s, 1);
  BOOST_TEST(result["makespan_range_s"][0].get<double>() < 0.95 * estimate_s);
  BOOST_TEST(result["makespan_range_s"][1].get<double>() > 1.05 * estimate_s);
  BOOST_TEST(contains(start("dgemm").err, "estimated from their sizes"));
  BOOST_TEST(contains(start("streaming").err, "kinds of call (cublasAsumEx,"));
  BOOST_CHECK_CLOSE(seconds_with("m.xml --set cublasDgemm.speed=2x"), estimate_s / 2, 1);
  BOOST_CHECK_CLOSE(seconds_with("m.xml --set products.speed=4x"), estimate_s / 4, 1);
  BOOST_CHECK_CLOSE(seconds_with("m.xml --kernel 'cublas*=1s'"), 1, 0.1);
  BOOST_CHECK_CLOSE(seconds_with("m.xml --kernel cublasDgemm=1ms/block"), 8192.0 * 8192 / 4096 * 1e-3, 0.1);
}

BOOST_FIXTURE_TEST_CASE(what_cannot_be_timed_is_refused_by_name, Blas) {
  check_failure(start("banded"), ExitCode::BadInput, {"cublasSgbmv", "record"});
  check_failure(start("tiled"), ExitCode::BadInput, {"cublasLtMatmul", "stored in tiles"});
  write("bare.xml", write_platform_xml(round_platform(1, 1)));
  check_failure(start("dgemm", "bare.xml"), ExitCode::NotCalibrated, {"cublasDgemm", "--kernel"});
}

BOOST_FIXTURE_TEST_CASE(the_libraries_for_cuda_12_have_the_symbol_versions_of_the_real_ones, Blas) {
  const std::string symbols =
      run(fmt::format("nm -D '{}'/lib/nodetwin/cudart/libcublas*.12", build_dir().string())).out;
  BOOST_TEST(contains(symbols, "cublasSgemm_v2@@libcublas.so.12"));
  BOOST_TEST(contains(symbols, "cublasLtMatmul@@libcublasLt.so.12"));
}

#else

BOOST_AUTO_TEST_CASE(needs_the_headers) {
  BOOST_TEST_MESSAGE("SKIPPED: cuBLAS's headers were not found");
}

#endif

BOOST_AUTO_TEST_SUITE_END()

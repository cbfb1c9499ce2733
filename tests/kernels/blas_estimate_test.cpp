#include "simplatform/kernels/blas_estimate.hpp"
#include "simplatform/kernels/blas_measurements.hpp"
#include "simplatform/kernels/blas_model.hpp"
#include "simplatform/sheets/data_sheets.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;

BOOST_AUTO_TEST_SUITE(blas_estimate_test)

/// With the rates of its data sheet.
Gpu hopper_gpu() {
  Gpu gpu{.capability = Capability{9, 0}, .multiprocessors = 132, .clock_Hz = 1.98e9, .cache_bytes = 50 << 20};
  gpu.achieved_memory = {3024e9, Origin::Measured};
  gpu.achieved_flops[NumberType::Fp64] = {60e12, Origin::Measured};
  gpu.achieved_flops[NumberType::Fp32] = {50.3e12, Origin::Measured};
  gpu.achieved_flops[NumberType::Bf16] = {811e12, Origin::Measured};
  return gpu;
}

BlasWork product_work(NumberType type, double m, double n, double k) {
  const double each = bytes_of(type);
  const double bytes = each * (m * k + k * n + m * n);
  return {.type = type,
          .m = m,
          .n = n,
          .k = k,
          .input_bytes = each,
          .output_bytes = each,
          .bytes = bytes,
          .working_set_bytes = bytes};
}

double estimated_us(const BlasWork& work) {
  return 1e6 * estimate_blas(work, hopper_gpu()).seconds;
}

/// The times are those of cuBLAS's kernels in our traces of PyTorch on an H100.
BOOST_AUTO_TEST_CASE(small_skinny_deep_and_large_products_take_what_they_took_on_an_h100) {
  using enum NumberType;
  BOOST_CHECK_CLOSE(estimated_us(product_work(Bf16, 1000, 128, 512)), 3.7, 25);
  BOOST_CHECK_CLOSE(estimated_us(product_work(Bf16, 28672, 16, 8192)), 153.6, 15);
  BOOST_CHECK_CLOSE(estimated_us(product_work(Bf16, 1024, 1024, 65536)), 176.7, 15);
  BOOST_CHECK_CLOSE(estimated_us(product_work(Bf16, 14336, 16384, 4096)), 2584, 15);
  BOOST_CHECK_CLOSE(estimated_us(product_work(Fp32, 1024, 4096, 1024)), 175.4, 15);
  BOOST_CHECK_CLOSE(estimated_us(product_work(Fp64, 256, 256, 8192)), 26.8, 15);
}

/// The times are those of ai-dynamo/aiconfigurator, for sizes that were left out of the fit.
BOOST_AUTO_TEST_CASE(other_architectures_have_matrix_units_of_their_own) {
  Gpu a100{.capability = Capability{8, 0}, .multiprocessors = 108, .clock_Hz = 1.41e9, .cache_bytes = 40 << 20};
  a100.achieved_memory.per_s = 1794e9;
  a100.achieved_flops[NumberType::Bf16].per_s = 254e12;
  Gpu b200{.capability = Capability{10, 0}, .multiprocessors = 148, .clock_Hz = 1.965e9, .cache_bytes = 126 << 20};
  b200.achieved_memory.per_s = 6586e9;
  b200.achieved_flops[NumberType::Bf16].per_s = 1462e12;
  const BlasWork work = product_work(NumberType::Bf16, 4096, 4096, 128);
  BOOST_CHECK_CLOSE(1e6 * estimate_blas(work, a100).seconds, 51.1, 25);
  BOOST_CHECK_CLOSE(1e6 * estimate_blas(work, b200).seconds, 10.9, 25);
}

BOOST_AUTO_TEST_CASE(an_odd_leading_dimension_slows_the_matrix_units_as_it_did_for_gpt2) {
  BlasWork work = product_work(NumberType::Bf16, 768, 16384, 50257);
  work.alignment_bytes = 2;
  BOOST_CHECK_CLOSE(1e6 * model_blas(work, hopper_gpu()).seconds, 8995, 20);
}

/// NVIDIA publishes 0.15 POPS for a B300, and 62.8 TOPS for a V100's dp4a.
BOOST_AUTO_TEST_CASE(int8_goes_at_its_published_rate_where_that_is_not_twice_fp16) {
  BlasWork work = product_work(NumberType::Fp16, 8192, 8192, 8192);
  work.is_int8 = true;
  work.input_bytes = 1;
  work.transposes_first = true;
  Gpu b300{.capability = Capability{10, 3}, .multiprocessors = 148};
  b300.achieved_memory.per_s = 8e12;
  b300.achieved_flops[NumberType::Fp16].per_s = 2.25e15;
  Gpu v100{.capability = Capability{7, 0}, .multiprocessors = 80};
  v100.achieved_memory.per_s = 900e9;
  v100.achieved_flops[NumberType::Fp16].per_s = 125e12;
  v100.achieved_flops[NumberType::Fp32].per_s = 15.7e12;
  BOOST_CHECK_CLOSE(estimate_blas(work, b300).seconds, work.flops() / 0.15e15, 15);
  BOOST_CHECK_CLOSE(estimate_blas(work, v100).seconds, work.flops() / 62.8e12, 15);
}

BOOST_AUTO_TEST_CASE(a_call_says_how_near_the_measured_ones_come) {
  using enum NumberType;
  const auto evidence_for = [](const BlasWork& work) { return estimate_blas(work, hopper_gpu()).evidence; };
  for (const double side : {4, 1024, 32768})
    BOOST_TEST((evidence_for(product_work(Fp32, side, side, side)) == BlasEvidence::SimilarCalls));
  BOOST_TEST((evidence_for(product_work(Fp32, 64, 64, 1 << 24)) == BlasEvidence::OddShape));
  BlasWork strided = read_blas_measurements("x axpy fp32 NN 10000000 1 1 1 graph 1 1 1").front().work;
  strided.bytes *= 2;
  BOOST_TEST((evidence_for(strided) == BlasEvidence::OddShape));
  BlasWork gauss = read_blas_measurements("x gemm c32 NN 512 512 512 1 graph 1 1 1").front().work;
  gauss.is_gauss = true;
  BOOST_TEST((evidence_for(gauss) == BlasEvidence::None));
  Gpu unknown = hopper_gpu();
  unknown.capability.reset();
  const BlasWork slow = read_blas_measurements("x trmv fp32 NN 4096 1 4096 1 graph 1 1 1").front().work;
  BOOST_TEST((estimate_blas(slow, unknown).evidence == BlasEvidence::OddShape));
  BOOST_TEST((evidence_for(product_work(Fp4, 1024, 1024, 1024)) == BlasEvidence::None));
}

BOOST_AUTO_TEST_CASE(a_measured_line_becomes_the_work_of_its_call) {
  const std::vector<MeasuredBlasCall> calls = read_blas_measurements("# failed\n"
                                                                     "x gemm-add bf16 NT 10 20 30 2 graph 1 7.5 2\n"
                                                                     "x trsm c64 RT 8 4 4 1 graph 1 9 3\n");
  BOOST_TEST_REQUIRE(calls.size() == 2U);
  const BlasWork& product = calls[0].work;
  BOOST_TEST((product.is("gemm") && product.adds && !product.transposes_first && product.transposes_second));
  BOOST_TEST(product.flops() == 2 * 10 * 20 * 30 * 2);
  BOOST_TEST(product.bytes == 2 * 2 * (300 + 600 + 2 * 200));
  BOOST_TEST(product.alignment_bytes == 4); // Columns of 20 and 40 bytes.
  BOOST_CHECK_CLOSE(calls[0].seconds, 7.5e-6, 1e-9);
  BOOST_TEST((calls[0].launches == 2 && calls[1].launches == 3));
  BOOST_TEST((calls[1].work.is_on_the_right && calls[1].work.transposes_first));
  BOOST_TEST(calls[1].work.flops() == 4 * 8 * 4 * 4);
  for (const char* line :
       {"x gemm fp32 NN 1 1", "x gbmv fp32 NN 1 1 1 1 graph 1 2 1", "x gemm fp3 NN 1 1 1 1 graph 1 2 1"})
    BOOST_CHECK_THROW(read_blas_measurements(line), InputError);
}

/// No time of a kernel was taken from these runs.
BOOST_AUTO_TEST_CASE(unseen_real_calls_are_within_8_percent_at_the_median_and_mostly_in_their_range) {
  for (const auto& [file, sheet] : {std::pair{"h100/times.txt", "h100-sxm"}, {"h200/times.txt", "h200"}}) {
    const std::string text = read_text(testing::source_dir() / "tests/benchmarks/real-cublas" / file).content;
    double calls = 0;
    double near = 0;
    double in_range = 0;
    for (const Line& line : split_lines(text)) {
      // Only there is the time all the GPU's.
      if (line.text.find(" graph ") == std::string_view::npos || line.text.find("-as-") != std::string_view::npos)
        continue;
      for (const MeasuredBlasCall& real : read_blas_measurements(line.text)) {
        const BlasTime time = estimate_blas(real.work, shipped_data_sheets().named(sheet).gpu);
        ++calls;
        near += std::abs(time.seconds / real.seconds - 1) <= 0.08 ? 1 : 0;
        in_range += real.seconds >= time.range.low_s && real.seconds <= time.range.high_s ? 1 : 0;
      }
    }
    BOOST_TEST_MESSAGE(file << ": of " << calls << " calls, " << near << " within 8% and " << in_range << " in range");
    BOOST_TEST(calls > 100);
    BOOST_TEST(near > calls / 2);
    BOOST_TEST(in_range > 0.75 * calls);
  }
}

BOOST_AUTO_TEST_CASE(a_product_whose_operands_are_not_in_the_cache_keeps_only_a_large_correction) {
  const auto correction_of = [](const std::string& line) {
    BlasWork work = read_blas_measurements("x gemm " + line + " graph 1 1 1").front().work;
    work.working_set_bytes = 1e9;
    return estimate_blas(work, hopper_gpu()).seconds / model_blas(work, hopper_gpu()).seconds;
  };
  BOOST_CHECK_CLOSE(correction_of("bf16 TN 1024 1024 1024 1"), 1, 1e-6);
  BOOST_TEST(correction_of("bf16 NN 8 8 8 8192") > 1.5);
}

BOOST_AUTO_TEST_CASE(half_the_multiprocessors_take_twice_as_long_for_a_large_batch_of_solves) {
  const BlasWork work = read_blas_measurements("x trsm fp32 LN 128 128 128 2000 graph 1 1 1").front().work;
  Gpu half = hopper_gpu();
  half.multiprocessors /= 2;
  half.achieved_flops[NumberType::Fp32].per_s /= 2;
  BOOST_CHECK_CLOSE(estimate_blas(work, half).seconds / estimate_blas(work, hopper_gpu()).seconds, 2, 5);
}

/// trmv waits for its own sums, and gemv for the memory.
BOOST_AUTO_TEST_CASE(a_slower_memory_slows_only_the_routines_that_it_binds) {
  const auto slowdown_of = [](const std::string& routine) {
    const BlasWork work = read_blas_measurements("x " + routine + " fp64 NN 8192 1 8192 1 graph 1 1 1").front().work;
    Gpu slower = hopper_gpu();
    slower.achieved_memory.per_s /= 2;
    return estimate_blas(work, slower).seconds / estimate_blas(work, hopper_gpu()).seconds;
  };
  BOOST_CHECK_CLOSE(slowdown_of("gemv"), 2, 5);
  BOOST_CHECK_CLOSE(slowdown_of("trmv"), 1, 5);
}

BOOST_AUTO_TEST_CASE(a_small_product_leaves_room_for_others) {
  // At most 16 tiles of 32 by 32, on 132 multiprocessors.
  BOOST_TEST(estimate_blas(product_work(NumberType::Fp32, 128, 128, 128), hopper_gpu()).room <= 16.0 / 132);
  BOOST_TEST(estimate_blas(product_work(NumberType::Fp32, 4096, 4096, 4096), hopper_gpu()).room == 1);
}

BOOST_AUTO_TEST_CASE(the_range_widens_for_what_was_not_measured) {
  const BlasWork work = product_work(NumberType::Bf16, 4096, 4096, 4096);
  const auto width_on = [&](const Gpu& gpu) {
    const TimeRange range = estimate_blas(work, gpu).range;
    return range.high_s / range.low_s;
  };
  Gpu guessed = hopper_gpu();
  guessed.achieved_flops[NumberType::Bf16].origin = Origin::Estimated;
  Gpu older = hopper_gpu();
  older.capability = Capability{8, 0};
  BOOST_TEST(width_on(guessed) > width_on(hopper_gpu()));
  BOOST_TEST(width_on(older) > width_on(hopper_gpu()));
}

BOOST_AUTO_TEST_SUITE_END()

#include "tests/live/figures.hpp"
#include "tests/support/round_case.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(rules_test)

/// Four GPUs on links of 1 GB/s, with no path between them but through RAM. The kernel takes 40 ms.
struct Rules : RoundCase {
  Rules() : RoundCase(round_platform(1, 4)) {}

  Figures figures(const std::string& command, const std::string& platform = "m.xml") {
    const std::string programs = (build_dir() / "tests/bin").string();
    const Outcome outcome = run("nodetwin run " + platform + " --kernel spin=40ms -- '" + programs + "'/" + command);
    summary = outcome.err;
    return testing::figures(outcome);
  }

  std::string summary;
};

BOOST_FIXTURE_TEST_CASE(a_plain_copy_between_gpus_lets_the_host_go_on_and_orders_the_work_of_both, Rules) {
  const auto told = figures("rule-cases peer-copies");
  BOOST_TEST(told.at("host") < 0.1);
  BOOST_CHECK_CLOSE(told.at("pairs"), 10 + 10, 1);
  for (const char* call : {"peer", "box", "plain"})
    BOOST_CHECK_CLOSE(told.at(call), 40 + 20 + 40, 1);
  BOOST_CHECK_CLOSE(told.at("queued"), 40, 1);
  BOOST_CHECK_CLOSE(told.at("target_waits"), 20, 1);
  BOOST_TEST(told.at("foreign_stream") == 400); // cudaErrorInvalidResourceHandle
}

BOOST_FIXTURE_TEST_CASE(copies_take_the_direct_link_once_a_device_or_a_pool_has_access, Rules) {
  const auto told = figures("rule-cases peer-access", "h800x8");
  // A gigabyte crosses NVLink at 176 GB/s, and PCIe twice at about 54.
  for (const char* copy : {"direct", "pooled"})
    BOOST_CHECK_CLOSE(told.at(copy), 1000 / 176.0, 3);
  for (const char* copy : {"staged", "staged_again"})
    BOOST_CHECK_CLOSE(told.at(copy), 2000 / 54.0, 5);
  BOOST_TEST((told.at("enabled") == 0 && told.at("disabled") == 0));
  BOOST_TEST(told.at("again") == 704); // cudaErrorPeerAccessAlreadyEnabled
}

BOOST_FIXTURE_TEST_CASE(a_graphs_nodes_run_on_their_own_gpus, Rules) {
  const auto told = figures("rule-cases graphs");
  BOOST_CHECK_CLOSE(told.at("captured"), 40, 1);
  BOOST_CHECK_CLOSE(told.at("beside_the_first"), 40, 1);
  BOOST_CHECK_CLOSE(told.at("behind_the_second"), 80, 1);
}

BOOST_FIXTURE_TEST_CASE(a_prefetch_moves_the_pages_that_are_elsewhere, Rules) {
  constexpr double part_ms = 1.024;
  const auto told = figures("rule-cases prefetches");
  BOOST_CHECK_CLOSE(told.at("up"), 16 * part_ms, 1);
  BOOST_TEST(told.at("already_there") < 0.01);
  BOOST_CHECK_CLOSE(told.at("down_in_parts"), 8 * part_ms, 2);
  BOOST_CHECK_CLOSE(told.at("the_rest"), 8 * part_ms, 1);
  BOOST_CHECK_CLOSE(told.at("up_again"), 16 * part_ms, 1);
  BOOST_CHECK_CLOSE(told.at("not_duplicated"), 12 * part_ms, 1);
  BOOST_TEST(contains(summary, "pages that nobody has touched"));
}

BOOST_FIXTURE_TEST_CASE(a_pools_largest_size_is_ignored_with_a_warning, Rules) {
  const bool headers_have_it = figures("rule-cases limited-pool").contains("made");
  BOOST_TEST(contains(summary, "maxSize") == headers_have_it);
}

BOOST_FIXTURE_TEST_CASE(a_memset_of_pinned_memory_crosses_the_bus, Rules) {
  const auto told = figures("rule-cases pinned-memset");
  BOOST_CHECK_CLOSE(told.at("held"), 10, 1);
  BOOST_CHECK_CLOSE(told.at("queued"), 10, 1);
  BOOST_TEST(told.at("not_held") < 0.01);
}

BOOST_FIXTURE_TEST_CASE(a_narrow_row_costs_a_packet_and_gets_a_warning, Rules) {
  const auto told = figures("rule-cases rows");
  for (const char* copy : {"up_4", "down_64", "up_256"})
    BOOST_CHECK_CLOSE(told.at(copy), 2.56 + 0.01, 1);
  BOOST_CHECK_CLOSE(told.at("up_1024"), 10.24 + 0.01, 1);
  BOOST_CHECK_CLOSE(told.at("packed_64"), 0.64 + 0.01, 1);
  BOOST_CHECK_CLOSE(told.at("within_4"), told.at("within_64"), 0.01);
  BOOST_TEST(contains(summary, "narrow rows"));
  // 10,000 rows, each with 192 bytes of padding and with 70 ns for the pageable buffer's gaps.
  BOOST_CHECK_CLOSE(told.at("pageable_64") - told.at("packed_pageable_64"), 1.92 + 0.7, 1);
}

BOOST_FIXTURE_TEST_CASE(a_small_pageable_upload_takes_the_hosts_time_but_does_not_wait_for_its_stream, Rules) {
  const auto told = figures("rule-cases staged-upload");
  BOOST_TEST(told.at("alone") >= 1);
  BOOST_CHECK_CLOSE(told.at("behind_a_kernel"), told.at("alone"), 2);
}

/// The figures are those of the programming guide's tables.
BOOST_FIXTURE_TEST_CASE(each_gpu_has_its_own_limits_and_what_is_not_known_is_named, Rules) {
  const auto limits = [](double capability, double threads, double shared_KiB, double ratio) {
    return Figures{{"capability", capability},
                   {"threads", threads},
                   {"shared_KiB", shared_KiB},
                   {"ratio", ratio},
                   {"clusters", capability >= 90 ? 1 : 0},
                   {"160_KiB", shared_KiB >= 160 ? 0 : 1}};
  };
  BOOST_CHECK(figures("rule-cases properties", "t4") == limits(75, 1024, 64, 32));
  BOOST_CHECK(figures("rule-cases properties", "a100x8") == limits(80, 2048, 163, 2));
  BOOST_CHECK(figures("rule-cases properties", "l40s") == limits(89, 1536, 99, 64));
  BOOST_CHECK(figures("rule-cases properties", "h100") == limits(90, 2048, 227, 2));
  for (const char* warning : {"device attribute 92", "launch attribute 1", "start before another has ended"})
    BOOST_TEST(contains(summary, warning), summary);
}

BOOST_FIXTURE_TEST_CASE(a_gpu_keeps_its_identity_when_others_are_hidden, Rules) {
  const auto first_of = [&](const std::string& visible) {
    const std::string program = (build_dir() / "tests/bin/rule-cases").string();
    return testing::figures(
        run("CUDA_VISIBLE_DEVICES=" + visible + " nodetwin run m.xml -- '" + program + "' identity"));
  };
  const Figures third = first_of("2");
  BOOST_CHECK(third == first_of("2,0"));
  for (const auto& [key, figure] : first_of("0"))
    BOOST_TEST(third.at(key) != figure, key);
}

BOOST_FIXTURE_TEST_CASE(the_legacy_stream_orders_any_number_of_streams, Rules) {
  const auto told = figures("rule-cases many-streams");
  BOOST_CHECK_CLOSE(told.at("alternating"), 200 * 40, 0.1);
  BOOST_CHECK_CLOSE(told.at("side_by_side"), 2 * 40, 1);
}

/// The answers are those of an H100.
BOOST_FIXTURE_TEST_CASE(a_launch_keeps_to_the_limits_that_are_compiled_into_its_kernel, Rules) {
  if (!has_program("nvcc") || NODETWIN_CUDA_RELEASE < 13)
    return;
  write("limits.cu", R"(#include <cstdio>
    __global__ void __launch_bounds__(128) bounded(float* out) {
      __shared__ float tile[10000];
      tile[threadIdx.x] = out[0];
      __syncthreads();
      out[1] = tile[int(out[2])];
    }
    __global__ void __cluster_dims__(2) paired() {}
    #define TELL(name, ...) __VA_ARGS__; printf(name " %d\n", cudaGetLastError())
    int main() {
      TELL("fitting", bounded<<<1, 128, 9152>>>(nullptr); paired<<<4, 1>>>());
      TELL("threads", bounded<<<1, 256>>>(nullptr));
      TELL("shared", bounded<<<1, 128, 16384>>>(nullptr));
      TELL("cluster", paired<<<3, 1>>>());
      cudaFuncAttributes facts;
      cudaFuncGetAttributes(&facts, bounded);
      printf("static %zu\ndynamic %d\nmost %d\n", facts.sharedSizeBytes, facts.maxDynamicSharedSizeBytes, facts.maxThreadsPerBlock);
    })");
  const Figures expected{{"fitting", 0},    {"threads", 1},    {"shared", 1}, {"cluster", 912},
                         {"static", 40000}, {"dynamic", 9152}, {"most", 128}};
  const Outcome outcome =
      run("nvcc -arch=sm_90 -cudart shared limits.cu && nodetwin run h100 --kernel '*=1us' -- ./a.out");
  BOOST_TEST((testing::figures(outcome) == expected), outcome.out);
}

BOOST_FIXTURE_TEST_CASE(the_library_for_cuda_12_takes_that_releases_declarations, Rules) {
  auto told = figures("cuda-12-cases");
  BOOST_CHECK_CLOSE(told.extract("prefetched").mapped(), 4 * (1.024 + 0.01), 1);
  BOOST_TEST(told.at("no_threads") == 9); // cudaErrorInvalidConfiguration
  const Figures expected{{"release", 12000},  {"major", 9},     {"multiprocessors", 132},
                         {"texture", 131072}, {"ratio", 2},     {"first_edges", 1},
                         {"edges", 2},        {"active", 6},    {"stack", 4096},
                         {"preference", 2},   {"after_exit", 0}};
  for (const auto& [key, figure] : expected)
    BOOST_TEST(told.at(key) == figure, key);
}

BOOST_AUTO_TEST_SUITE_END()

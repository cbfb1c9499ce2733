#include "simplatform/engine/copy_list.hpp"
#include "simplatform/interchange/import.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(nvbandwidth_test)

Text sample(const std::string& ending) {
  return sample_text("interchange/fixtures/nvbandwidth." + ending);
}

Platform read(const Text& text) {
  Warnings warnings;
  return import_text(text, warnings).platform;
}

BOOST_AUTO_TEST_CASE(text_and_json_give_the_copy_engines_figures_in_the_right_direction) {
  for (const Text& text :
       {sample("txt"), edited(sample("txt"), "\n", "\r\n\r\n"), edited(sample("txt"), "Running", "RUNNING"),
        sample("json"), Text{"log", "$ nvbandwidth -j\n" + sample("json").content}}) {
    const Paths paths(read(text));
    BOOST_TEST(paths.bandwidth_Bps(0, 2) == 21e9);
    BOOST_TEST(paths.bandwidth_Bps(1, 0) == 24e9);
    BOOST_TEST(paths.bandwidth_Bps(1, 2) == 100e9);
    BOOST_TEST(paths.bandwidth_Bps(2, 1) == 90e9);
  }
}

BOOST_AUTO_TEST_CASE(two_way_and_all_at_once_tests_slow_the_simulated_copies) {
  constexpr std::uint64_t GB = 1'000'000'000;
  const auto check_one_second = [](const Platform& platform, std::vector<Copy> copies) {
    copies.back().stream = 1;
    for (const CopyTimes& times : simulate_copies(platform, copies))
      BOOST_CHECK_CLOSE(times.end_s, 1, 0.1);
  };
  check_one_second(read(sample("txt")), {{"RAM", "CUDA0", 10 * GB}, {"CUDA0", "RAM", 18 * GB}});
  check_one_second(read(sample("txt")), {{"CUDA0", "RAM", 15 * GB}, {"CUDA1", "RAM", 15 * GB}});
  check_one_second(read(sample("json")), {{"CUDA0", "CUDA1", 80 * GB}, {"CUDA1", "CUDA0", 45 * GB}});
}

BOOST_AUTO_TEST_CASE(kernel_driven_or_skipped_tests_never_stand_in) {
  const std::vector<std::string> parts{"no result of host_to_device_memcpy_ce", "nvbandwidth -t"};
  check_error([] { read(edited(sample("txt"), "host_to_device_memcpy_ce", "other_sm")); }, ExitCode::BadInput, parts);
  check_error(
      [] {
        read(edited(sample("json"), "to_device_memcpy_ce\", \"status\": \"Passed",
                    "to_device_memcpy_ce\", \"status\": \"Error"));
      },
      ExitCode::BadInput, parts);
}

BOOST_AUTO_TEST_CASE(damage_is_refused_with_file_line_and_cause) {
  const auto check = [](const Text& text, const std::vector<std::string>& parts) {
    check_error([&] { read(text); }, ExitCode::BadInput, parts);
  };
  for (const char* figure : {"0.00", "-20", "nan", "20,00"}) {
    check(edited(sample("txt"), "20.00", figure), {"nvbandwidth.txt:9: ", figure});
    check(edited(sample("json"), "\"20", std::string("\"") + figure), {"nvbandwidth.json:4: ", figure});
  }
  check(cut_at(sample("txt"), "5.00\n\nSUM all"), {"cut short"});
  check(cut_at(sample("json"), "Waived"), {"nvbandwidth.json:9: "});
  check({"twice", sample("txt").content + sample("txt").content}, {"one run"});
  check(edited(sample("txt"), "Device 1: Toy GPU (00000000:02:00)", ""), {"nvbandwidth.txt:", "columns"});
}

BOOST_AUTO_TEST_SUITE_END()

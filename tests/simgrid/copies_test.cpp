#include "simplatform/engine/copy_list.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(copies_test)

constexpr std::uint64_t MB = 1'000'000;

/// Each copy gets a stream of its own.
void check_ends_us(const Platform& platform, std::vector<Copy> copies, const std::vector<double>& expected) {
  for (std::uint32_t index = 0; index < copies.size(); ++index)
    copies[index].stream = index;
  const std::vector<CopyTimes> times = simulate_copies(platform, copies);
  BOOST_TEST_REQUIRE(times.size() == expected.size());
  for (std::size_t index = 0; index < times.size(); ++index)
    BOOST_CHECK_CLOSE(times[index].end_s * 1e6, expected[index], 1e-4);
}

BOOST_AUTO_TEST_CASE(a_lone_copy_takes_latency_plus_size_over_bandwidth) {
  check_ends_us(round_platform(0, 1), {{"RAM", "CUDA0", MB}}, {1010});
}

BOOST_AUTO_TEST_CASE(an_empty_copy_takes_the_latency) {
  check_ends_us(round_platform(0, 1), {{"RAM", "CUDA0", 0}}, {10});
}

BOOST_AUTO_TEST_CASE(a_shared_link_is_split_evenly_until_one_copy_ends) {
  // 0.75 GB/s each for 2 ms, then the remaining 1.5 MB at the link's own 1 GB/s.
  check_ends_us(round_platform(0, 2, 1.5e9), {{"RAM", "CUDA0", 1'500'000}, {"RAM", "CUDA1", 3 * MB}}, {2010, 3510});
}

BOOST_AUTO_TEST_CASE(latency_does_not_weigh_on_the_share) {
  Platform platform = round_platform(0, 2, 1e9);
  platform.find_link("RAM-CUDA1")->latency_s = 110e-6;
  // The first moves 0.1 MB alone, both move 0.9 MB at half rate, the second ends its 0.1 MB alone.
  check_ends_us(platform, {{"RAM", "CUDA0", MB}, {"RAM", "CUDA1", MB}}, {1910, 2010});
}

BOOST_AUTO_TEST_CASE(a_queue_runs_copies_in_order_and_hides_part_of_the_latency) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->copies = {.queue = "up", .overlap = 0.6};
  check_ends_us(platform, {{"RAM", "CUDA0", 4 * MB}, {"RAM", "CUDA0", MB}}, {4010, 4010 + 4 + 1000});
}

BOOST_AUTO_TEST_CASE(waited_copies_pay_the_whole_latency_and_streamed_ones_do_not) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->copies = {.queue = "up", .overlap = 0.6};
  const std::vector<Copy> copies(3, {"RAM", "CUDA0", 1000});
  BOOST_CHECK_CLOSE(simulate_waited_copies(platform, copies).back().end_s, 33e-6, 1e-4);
  BOOST_CHECK_CLOSE(simulate_copies(platform, copies).back().end_s, 21e-6, 1e-4);
}

BOOST_AUTO_TEST_CASE(an_engine_stays_with_a_stream_then_turns_to_the_next) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->copies.queue = "up";
  std::vector<Copy> copies;
  for (const std::uint32_t stream : {1, 0, 2, 1})
    copies.push_back({"RAM", "CUDA0", 990'000, MemoryKind::Pinned, stream});
  const std::vector<CopyTimes> times = simulate_copies(platform, copies);
  for (const auto& [index, end_s] : {std::pair(0, 1e-3), {3, 2e-3}, {2, 3e-3}, {1, 4e-3}})
    BOOST_CHECK_CLOSE(times.at(index).end_s, end_s, 1e-4);
}

BOOST_AUTO_TEST_CASE(a_copy_handed_over_from_another_engine_hides_less_of_its_latency) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->copies = {.queue = "up", .overlap = 0.6, .handover = 0.2};
  const Copy down{"CUDA0", "RAM", MB};
  const Copy up{"RAM", "CUDA0", MB};
  BOOST_CHECK_CLOSE(simulate_copies(platform, {down, up}).back().end_s, 2020e-6, 1e-4);
  // Behind another stream's upload it hides 4 us of its 10, not 6.
  const Copy other{"RAM", "CUDA0", 2 * MB, MemoryKind::Pinned, 1};
  BOOST_CHECK_CLOSE(simulate_copies(platform, {other, down, up}).back().end_s, (2010 + 6 + 1000) * 1e-6, 1e-4);
}

BOOST_AUTO_TEST_CASE(a_copy_waits_for_the_time_of_its_issue) {
  BOOST_CHECK_CLOSE(simulate_copies(round_platform(0, 1), {{"RAM", "CUDA0", MB}}, {5e-6}).back().end_s, 1015e-6, 1e-4);
}

BOOST_AUTO_TEST_CASE(copies_that_block_a_queue_wait_for_it_but_not_for_each_other) {
  Platform platform = round_platform(0, 3);
  platform.find_link("RAM-CUDA0")->copies.queue = "q";
  platform.find_link("RAM-CUDA1")->copies.blocks = "q";
  platform.find_link("RAM-CUDA2")->copies.blocks = "q";
  check_ends_us(platform, {{"RAM", "CUDA0", MB}, {"RAM", "CUDA1", MB}, {"RAM", "CUDA2", 2 * MB}, {"RAM", "CUDA0", MB}},
                {1010, 2020, 3020, 4030});
}

BOOST_AUTO_TEST_CASE(duplex_slows_each_direction_by_its_own_factor) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->opposite = "CUDA0-RAM";
  platform.find_link("RAM-CUDA0")->duplex = 0.5;
  platform.find_link("CUDA0-RAM")->opposite = "RAM-CUDA0";
  platform.find_link("CUDA0-RAM")->duplex = 0.8;
  // The download takes 2.5 ms, in which the upload moves 1.25 MB; its last 0.75 MB go at full rate.
  check_ends_us(platform, {{"RAM", "CUDA0", 2 * MB}, {"CUDA0", "RAM", 2 * MB}}, {3260, 2510});
}

BOOST_AUTO_TEST_CASE(size_curves_follow_the_memory_kind_and_an_edited_bandwidth) {
  Platform platform = round_platform(0, 1);
  Link& link = *platform.find_link("RAM-CUDA0");
  link.copies.curve(MemoryKind::Pinned) = {{0, 2}, {MB, 0.9}};
  link.copies.curve(MemoryKind::Pageable) = {{MB, 4}};
  check_ends_us(platform, {{"RAM", "CUDA0", MB / 2}}, {(20 + 909) / 2.0});
  check_ends_us(platform, {{"RAM", "CUDA0", MB, MemoryKind::WriteCombined}}, {909});
  check_ends_us(platform, {{"RAM", "CUDA0", MB, MemoryKind::Pageable}}, {4040});
  link.bandwidth_Bps = 2e9;
  check_ends_us(platform, {{"RAM", "CUDA0", MB, MemoryKind::Pageable}}, {2040});
}

BOOST_AUTO_TEST_CASE(devices_without_a_route_copy_through_ram) {
  check_ends_us(round_platform(0, 2), {{"CUDA0", "CUDA1", MB}}, {2020});
}

BOOST_AUTO_TEST_CASE(a_link_listed_twice_is_used_twice) {
  Platform platform = round_platform(0, 1, 1e9);
  platform.routes.front().links.emplace_back("Share");
  check_ends_us(platform, {{"RAM", "CUDA0", MB}}, {2010});
}

BOOST_AUTO_TEST_CASE(what_simgrid_would_abort_on_is_an_input_error) {
  Platform platform = round_platform(0, 1);
  check_error([&] { simulate_copies(platform, {{"RAM", "CUDA7", 1}}); }, ExitCode::BadInput, {"CUDA7", "CUDA0"});
  platform.routes.pop_back();
  check_error([&] { simulate_copies(platform, {{"CUDA0", "RAM", 1}}); }, ExitCode::BadInput, {"no route"});
  platform.links.push_back(platform.links.back());
  check_error([&] { require_valid(platform); }, ExitCode::BadInput, {"twice"});
}

BOOST_AUTO_TEST_SUITE_END()

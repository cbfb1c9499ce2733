#include "tests/support/support.hpp"

#include <cmath>
#include <fmt/core.h>
#include <random>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(units_test)

BOOST_AUTO_TEST_CASE(units_scale_to_bytes_and_seconds) {
  BOOST_TEST(parse_bytes("32MiB") == 33554432U);
  BOOST_TEST(parse_bytes(" 1.5 gb ") == 1500000000U);
  BOOST_TEST(parse_bytes("1e3") == 1000U);
  BOOST_TEST(parse_bandwidth("25GB/s") == 25e9);
  BOOST_TEST(parse_bandwidth("25GBps") == 25e9);
  BOOST_TEST(parse_bandwidth("200Gbps") == 25e9);
  BOOST_TEST(parse_bandwidth("1GiBps") == 1073741824.0);
  BOOST_TEST(parse_seconds("10us") == 10e-6);
  BOOST_TEST(parse_seconds("10 µs") == 10e-6);
  BOOST_TEST(parse_seconds("2MS") == 2e-3);
  BOOST_TEST(parse_speed("2Gf") == 2e9);
  BOOST_TEST(parse_fraction("2%") == 0.02);
}

BOOST_AUTO_TEST_CASE(impossible_and_ambiguous_values_are_refused_at_their_place) {
  for (const char* text :
       {"", "0", "-1GBps", "nan", "inf", "1e999", "5,0Bps", "25Gb/s", "3 apples", "0x10", "1e308GBps"})
    check_error([&] { parse_bandwidth(text, {"f", 7}); }, ExitCode::BadInput, {"f:7: "});
  check_error([] { parse_number("1,5"); }, ExitCode::BadInput, {"decimal point"});
  check_error([] { parse_bytes("1.5"); }, ExitCode::BadInput, {"whole"});
  check_error([] { parse_count("1e30"); }, ExitCode::BadInput, {"too large"});
}

BOOST_AUTO_TEST_CASE(what_is_formatted_parses_back_within_its_digits) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const double value = std::pow(10, std::uniform_real_distribution(0.0, 15.0)(random));
    BOOST_TEST(parse_number(fmt::format("{}", value)) == value);
    BOOST_CHECK_CLOSE(parse_bandwidth(format_bandwidth(value)), value, 0.51);
    BOOST_CHECK_CLOSE(parse_seconds(format_seconds(value / 1e6)), value / 1e6, 0.51);
    BOOST_CHECK_CLOSE(static_cast<double>(parse_bytes(format_bytes(static_cast<std::uint64_t>(value)))),
                      std::floor(value), 0.1);
  }
}

BOOST_AUTO_TEST_SUITE_END()

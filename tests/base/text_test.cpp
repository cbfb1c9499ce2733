#include "simplatform/base/jobs.hpp"
#include "simplatform/base/output.hpp"
#include "simplatform/base/table.hpp"
#include "tests/support/support.hpp"

#include <csignal>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(text_test)

BOOST_AUTO_TEST_CASE(lines_keep_their_numbers_with_any_line_end) {
  for (const char* content : {"a\n\n b \n", "a\r\n\r\n b \r\n", "a\r\r b "}) {
    const std::vector<Line> lines = split_lines(content);
    BOOST_TEST_REQUIRE(lines.size() == 2U);
    BOOST_TEST(lines[1].number == 3U);
    BOOST_TEST(lines[1].text == "b");
    BOOST_TEST((Text{"f", content}.at_offset(std::string_view(content).find('b')).line) == 3U);
  }
}

BOOST_AUTO_TEST_CASE(a_byte_order_mark_is_dropped_and_other_encodings_are_refused) {
  const Scratch scratch;
  BOOST_TEST(read_text(scratch.write("bom", "\xEF\xBB\xBFok")).content == "ok");
  BOOST_TEST(read_text(scratch.write("wide", "ｏk")).content == "ｏk");
  check_error([&] { read_text(scratch.write("16", std::string("\xFF\xFEo\0", 4))); }, ExitCode::BadInput, {"UTF-8"});
  check_error([&] { read_text(scratch.path()); }, ExitCode::BadInput, {"folder"});
  check_error([&] { read_text(scratch / "none"); }, ExitCode::BadInput, {"none", "No such file"});
}

BOOST_AUTO_TEST_CASE(a_file_past_the_limit_is_refused_unread) {
  const Scratch scratch;
  fs::resize_file(scratch.write("big", "x"), 256 * MiB + 1);
  check_error([&] { read_text(scratch / "big"); }, ExitCode::BadInput, {"256 MiB"});
}

BOOST_AUTO_TEST_CASE(a_failed_write_leaves_the_old_file_alone) {
  const Scratch scratch;
  const std::string file = scratch.write("f", "old");
  check_error([&] { write_file(file, [](std::ostream&) { throw MachineError("stop"); }); }, ExitCode::MachineFailed,
              {});
  BOOST_TEST(read_text(file).content == "old");
  BOOST_TEST(std::distance(fs::directory_iterator(scratch.path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(quoted_text_is_short_whole_and_harmless) {
  BOOST_TEST(quote("a\x1b[1m\nb") == "'a [1m b'");
  BOOST_TEST(quote(std::string(79, 'x') + "é") == "'" + std::string(79, 'x') + "...'");
}

BOOST_AUTO_TEST_CASE(a_table_aligns_numbers_right) {
  BOOST_TEST(format_table({{"name", "n"}, {"a", "10"}, {"b", "2"}}) == "  name   n\n  a     10\n  b      2\n");
}

BOOST_AUTO_TEST_CASE(a_child_process_hands_back_results_errors_and_its_death) {
  BOOST_TEST(run_isolated([] { return std::string(MiB, 'x'); }).get<std::string>().size() == MiB);
  check_error([] { run_isolated([]() -> std::string { throw NotCalibratedError("why"); }); }, ExitCode::NotCalibrated,
              {"why"});
  check_error([] { run_isolated([] { return std::to_string(std::raise(SIGKILL)); }); }, ExitCode::MachineFailed, {});
}

BOOST_AUTO_TEST_SUITE_END()

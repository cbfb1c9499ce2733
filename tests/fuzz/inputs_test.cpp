#include "tests/fuzz/parsers.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(inputs_test)

BOOST_AUTO_TEST_CASE(every_seed_is_accepted) {
  for (const fs::path& file : fs::directory_iterator(source_dir() / "tests/fuzz/seeds"))
    BOOST_TEST(parse_named(read_text(file).content), file);
}

BOOST_AUTO_TEST_CASE(every_finding_is_accepted_or_refused_as_its_name_says) {
  for (const fs::path& file : fs::directory_iterator(source_dir() / "tests/fuzz/findings"))
    BOOST_TEST(parse_named(read_text(file).content) == (file.extension() == ".accepted"), file);
}

BOOST_AUTO_TEST_SUITE_END()

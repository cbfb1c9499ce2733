#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(json_test)

BOOST_AUTO_TEST_CASE(keys_match_in_any_case_and_comments_pass) {
  const JsonField root = JsonField::parse({"f", "// title\n{\"Bytes\": 1e3, \"none\": null}"});
  BOOST_TEST(root.at("bytes").count() == 1000U);
  BOOST_TEST(!root.find("none"));
}

BOOST_AUTO_TEST_CASE(a_bad_value_is_reported_with_its_line_and_path) {
  const JsonField root = JsonField::parse({"f", "{\"a\": [\n{\"b\": 1},\n{\"b\": -1}\n]}"});
  check_error([&] { root.at("a").items()[1].at("b").count(); }, ExitCode::BadInput, {"f:3: a[1].b", "negative"});
  check_error([&] { root.at("c"); }, ExitCode::BadInput, {"f:1", "missing"});
}

BOOST_AUTO_TEST_CASE(damaged_and_deep_documents_are_refused) {
  check_error([] { JsonField::parse({"f", "{\n\"a\": ["}); }, ExitCode::BadInput, {"f:2", "cut short"});
  check_error([] { JsonField::parse({"f", "[1e999]"}); }, ExitCode::BadInput, {"f:1"});
  check_error([] { JsonField::parse({"f", std::string(100000, '[')}); }, ExitCode::BadInput, {"limit of 64"});
  std::string wide = "{";
  for (int key = 0; key < 9000; ++key)
    wide += "\"" + std::to_string(key) + "\": 1,";
  check_error([&] { JsonField::parse({"f", wide}); }, ExitCode::BadInput, {"limit of 8192 keys"});
}

BOOST_AUTO_TEST_CASE(a_key_given_twice_is_refused) {
  check_error([] { JsonField::parse({"f", "{\"a\": 1,\n\"a\": 2}"}); }, ExitCode::BadInput, {"f:2", "twice"});
  BOOST_TEST(JsonField::parse({"f", R"({"a": {"a": 1}, "b": {"a": 2}})"}).at("b").at("a").count() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

#include "simplatform/formats/platform_xml.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(platform_xml_test)

Text sample() {
  return sample_text("formats/format-1/platform.xml");
}

Platform read(const Text& text) {
  Warnings warnings;
  return read_platform_xml(text, warnings);
}

void check_refused(const std::string& from, const std::string& to, const std::vector<std::string>& parts) {
  check_error([&] { read(edited(sample(), from, to)); }, ExitCode::BadInput, parts);
}

BOOST_AUTO_TEST_CASE(what_is_written_reads_back_the_same) {
  std::mt19937 random(2);
  for (int round = 0; round < 50; ++round) {
    const Platform platform = random_platform(random);
    const std::string xml = write_platform_xml(platform);
    const Platform again = read({"p.xml", xml});
    BOOST_TEST(again.description == platform.description);
    BOOST_TEST(write_platform_xml(again) == xml);
    const std::uint64_t bytes = random();
    BOOST_CHECK_CLOSE(Paths(again).seconds(0, 1, bytes, MemoryKind::Pageable),
                      Paths(platform).seconds(0, 1, bytes, MemoryKind::Pageable), 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(line_ends_and_letter_case_change_nothing) {
  const std::string clean = write_platform_xml(read(sample()));
  for (const auto& [from, to] :
       std::vector<std::pair<std::string, std::string>>{{"\n", "\r\n"},
                                                        {"link_ctn id=\"Share", "LINK_CTN ID=\"share"},
                                                        {"src=\"CUDA0", "src=\"cuda0"},
                                                        {"10us", " 10 US "}})
    BOOST_TEST(write_platform_xml(read(edited(sample(), from, to))) == clean);
}

BOOST_AUTO_TEST_CASE(version_3_has_no_units_and_symmetrical_routes) {
  const Platform platform = read({"v3.xml", R"(<platform version="3"><AS id="AS0" routing="Full">
    <host id="RAM" power="1"/><host id="CUDA0" power="2000"/><link id="bus" bandwidth="1000" latency="0.5"/>
    <route src="RAM" dst="CUDA0"><link_ctn id="bus"/></route></AS></platform>)"});
  BOOST_TEST(Paths(platform).seconds(1, 0, 2000) == 2.5);
}

BOOST_AUTO_TEST_CASE(what_simgrid_would_get_wrong_is_refused_with_its_line) {
  for (const char* bandwidth : {"0Bps", "-1GBps", "nan", "inf", "5,0Bps"})
    check_refused("\"1GBps", std::string("\"") + bandwidth, {"platform.xml:25: ", bandwidth});
  check_refused("10us", "-10us", {":25: "});
  check_refused(" latency=\"10us\"", "", {":25: ", "latency"});
  check_refused("id=\"CPU1", "id=\"cpu0", {":16: ", "twice"});
  check_refused("<link_ctn id=\"Share", "<link_ctn id=\"Shore", {"no link 'Shore'"});
  check_refused("format\" value=\"1", "format\" value=\"2", {":11: ", "upgrade"});
  check_refused("</platform>", "</platform><platform/>", {"second document"});
  check_error([] { read(cut_at(sample(), "</zone>")); }, ExitCode::BadInput, {"truncated"});
  check_error([] { read({"f", "<topology/>"}); }, ExitCode::BadInput, {"nodetwin import"});
}

BOOST_AUTO_TEST_CASE(declared_entities_are_not_expanded) {
  const Text declared = edited(sample(), R"(SYSTEM "https://simgrid.org/simgrid.dtd")", R"([<!ENTITY e "expanded">])");
  BOOST_TEST(read(edited(declared, "Toy", "&e;")).find_host("CUDA0")->model == "&e;");
}

BOOST_AUTO_TEST_CASE(the_limits_are_named) {
  check_error([] { write_platform_xml(round_platform(4097, 0)); }, ExitCode::BadInput, {"4096 workers"});
  check_error([] { write_platform_xml(round_platform(0, 256)); }, ExitCode::BadInput, {"256 memory nodes"});
  std::string nested;
  for (int depth = 0; depth < 70; ++depth)
    nested = "<zone routing='Full'>" + nested + "</zone>";
  check_refused("<host id=\"MAIN", nested + "<host id=\"MAIN", {"limit of 64"});
}

BOOST_AUTO_TEST_SUITE_END()

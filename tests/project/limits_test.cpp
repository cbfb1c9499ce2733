#include "simplatform/formats/platform_xml.hpp"
#include "tests/support/support.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(limits_test)

/// Runs nodetwin with 1 GiB of address space. AddressSanitizer reserves far more, so there it runs without the cap.
Outcome capped(const std::string& arguments) {
#ifdef NODETWIN_SANITIZED
  return shell("nodetwin " + arguments);
#else
  return shell("ulimit -v 1048576\nnodetwin " + arguments);
#endif
}

BOOST_AUTO_TEST_CASE(the_largest_platform_runs_and_one_host_more_is_refused) {
  const Scratch scratch;
  const std::string xml = write_platform_xml(round_platform(4096 - 255, 255));
  const std::string workload = " cholesky:tiles=12,cpu=30ms,cuda=1ms --json --scheduler ";
  for (const char* scheduler : {"twin", "dmdas", "lws", "heft"})
    BOOST_TEST(capped("replay " + scratch.write("full.xml", xml) + workload + scheduler).json()["tasks"] == 364);
  for (const auto& [host, limit] : {std::pair("CPU9999", "4096 workers"), std::pair("RAM1", "256 memory nodes")}) {
    std::string larger = xml;
    larger.insert(xml.find("<link "), fmt::format(R"(<host id="{}" speed="1f"/>)", host));
    check_failure(capped("show " + scratch.write("larger.xml", larger)), ExitCode::BadInput, {limit});
  }
}

BOOST_AUTO_TEST_CASE(too_many_tasks_are_refused_before_any_is_made) {
  check_failure(capped("replay h100 gemm:tiles=369"), ExitCode::BadInput, {"limit of 50000000"});
}

BOOST_AUTO_TEST_CASE(deep_nesting_is_refused) {
  const Scratch scratch;
  std::string xml = R"(<platform version="4.1">)";
  for (int depth = 0; depth < 100'000; ++depth)
    xml += R"(<zone id="z" routing="Full">)";
  for (int depth = 0; depth < 100'000; ++depth)
    xml += "</zone>";
  check_failure(capped("show " + scratch.write("deep.xml", xml + "</platform>")), ExitCode::BadInput, {"limit of 64"});
  check_failure(capped("replay h100 " + scratch.write("deep.json", R"({"comment": )" + std::string(1'000'000, '['))),
                ExitCode::BadInput, {"limit of 64"});
}

BOOST_AUTO_TEST_CASE(a_huge_platform_file_is_refused_unread) {
  const Scratch scratch;
  fs::resize_file(scratch.write("huge.xml", "<platform>"), 256 * MiB + 1);
  check_failure(capped("show " + scratch / "huge.xml"), ExitCode::BadInput, {"256 MiB"});
}

BOOST_AUTO_TEST_SUITE_END()

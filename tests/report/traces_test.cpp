#include "tests/report/awkward_names.hpp"
#include "tests/support/round_case.hpp"
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(traces_test)

BOOST_AUTO_TEST_CASE(the_csv_gives_each_tasks_worker_and_times) {
  const RoundCase round;
  round.replay("compute.json --schedule s.csv");
  const std::string csv = round.read("s.csv");
  const std::vector<Line> lines = split_lines(csv);
  BOOST_TEST_REQUIRE(lines.size() == 3U);
  BOOST_TEST(lines[0].text == "task,kernel,worker,ready_s,start_s,end_s");
  BOOST_TEST(lines[1].text.starts_with("t1,heavy,CUDA0,0,"));
  BOOST_CHECK_CLOSE(parse_number(split(lines[1].text, ",")[4]), 0.00101, 1e-6);
  BOOST_CHECK_CLOSE(parse_number(split(lines[2].text, ",")[5]), 0.11101, 1e-6);
}

BOOST_AUTO_TEST_CASE(the_chrome_trace_has_tasks_copies_and_memory_in_microseconds) {
  const RoundCase round;
  round.replay("compute.json --trace t.json");
  const Json trace = Json::parse(round.read("t.json"));
  std::map<std::string, Json> events;
  std::map<int, std::string> rows;
  for (const Json& event : trace["traceEvents"]) {
    events[event.value("cat", event["name"].get<std::string>())] = event;
    if (event["name"] == "thread_name")
      rows[event["tid"]] = event["args"]["name"];
  }
  BOOST_TEST(events["task"]["name"] == "light");
  BOOST_TEST(events["task"]["ts"] == 101010);
  BOOST_TEST(events["task"]["dur"] == 10000);
  BOOST_TEST(rows[events["task"]["tid"]] == "CUDA0");
  BOOST_TEST(events["copy"]["dur"] == 1010);
  BOOST_TEST(rows[events["copy"]["tid"]] == "RAM to CUDA0");
  BOOST_TEST(events["CUDA0"]["args"]["bytes"] == 1000000);
}

BOOST_AUTO_TEST_CASE(no_two_slices_of_a_row_overlap_and_none_is_lost) {
  const RoundCase round(round_platform(4, 2, 1.5e9));
  round.write_graph("graph.json", 300);
  const Json summary = round.replay("graph.json --scheduler eager --trace t.json");
  const Json trace = Json::parse(round.read("t.json"));
  std::map<int, double> ends_us;
  std::map<std::string, int> counts;
  for (const Json& event : trace["traceEvents"])
    if (event["ph"] == "X") {
      BOOST_TEST(event["ts"].get<double>() >= ends_us[event["tid"]] - 1e-6);
      ends_us[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
      ++counts[event["cat"]];
    }
  BOOST_TEST(counts["task"] == 300);
  BOOST_TEST(summary["transfers"] == counts["copy"]);
}

BOOST_AUTO_TEST_CASE(awkward_names_stay_text) {
  const RoundCase round;
  round.write("names.json", awkward_workload());
  round.replay("names.json --trace t.json --schedule s.csv");
  const Json trace = Json::parse(round.read("t.json"));
  std::vector<std::string> names;
  for (const Json& event : trace["traceEvents"])
    if (event.value("cat", "") == "task")
      names.push_back(event["args"]["task"]);
  BOOST_TEST(names == awkward_names);
  for (const char* row : {"\n</script><b>,</script><b>,CUDA0,", "\n'=1+1,'=1+1,CUDA0,", "\n\"a,\"\"b\"\"\nc\",\"a,"})
    BOOST_TEST(contains(round.read("s.csv"), row), row);
}

BOOST_AUTO_TEST_SUITE_END()

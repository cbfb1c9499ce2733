#include "tests/report/awkward_names.hpp"
#include "tests/support/round_case.hpp"
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(paje_test)

BOOST_AUTO_TEST_CASE(pj_dump_gives_the_schedules_times) {
  if (!has_program("pj_dump"))
    return;
  const RoundCase round(round_platform(4, 2, 1.5e9));
  round.write_graph("graph.json", 500);
  round.replay("graph.json --trace t.paje --schedule s.csv");
  const Outcome dump = round.run("pj_dump --user-defined --float-precision=15 t.paje");
  BOOST_TEST_REQUIRE(dump.code == 0, dump.out << dump.err);

  // State, worker, Task, start, end, duration, depth, kernel, task
  std::map<std::string_view, std::vector<std::string_view>> states;
  for (const Line& line : split_lines(dump.out))
    if (const auto cells = split(line.text, ", \""); cells[0] == "State" && cells[2] == "Task")
      states[cells.at(8)] = cells;
  BOOST_TEST_REQUIRE(states.size() == 500U);
  const std::string csv = round.read("s.csv");
  for (const Line& line : split_lines(std::string_view(csv).substr(csv.find('\n')))) {
    const std::vector<std::string_view> row = split(line.text, ",");
    const std::vector<std::string_view>& state = states.at(row[0]);
    BOOST_TEST(state[7] == row[1]);
    BOOST_TEST(state[1] == row[2]);
    BOOST_CHECK_SMALL(parse_number(state[3]) - parse_number(row[4]), 1e-14);
    BOOST_CHECK_SMALL(parse_number(state[4]) - parse_number(row[5]), 1e-14);
  }
}

BOOST_AUTO_TEST_CASE(awkward_names_stay_text) {
  if (!has_program("pj_dump"))
    return;
  const RoundCase round;
  round.write("names.json", awkward_workload());
  round.replay("names.json --trace t.paje");
  const Outcome dump = round.run("set -o pipefail; pj_dump --user-defined t.paje | grep '^State, CUDA0, Task'");
  BOOST_TEST_REQUIRE(dump.code == 0, dump.err);
  const std::vector<Line> lines = split_lines(dump.out);
  BOOST_TEST_REQUIRE(lines.size() == awkward_names.size());
  for (std::size_t index = 0; index < lines.size(); ++index)
    BOOST_TEST(contains(lines[index].text, index == 2 ? "a,'b' c" : awkward_names[index]), lines[index].text);
}

BOOST_AUTO_TEST_SUITE_END()

#include "tests/support/round_case.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(files_test, RoundCase)

const std::string digest_of_all = "find . -type f | sort | xargs md5sum";
const std::string copy_of_h100 = "cp -r '" + (source_dir() / "platforms/h100").string() + "' p; chmod -R u+w p\n";

BOOST_AUTO_TEST_CASE(no_command_replaces_its_own_input_even_through_a_link) {
  write("run/tasks.rec", "Name: k\nJobId: 1\nWorkerId: 0\nMemoryNode: 0\nStartTime: 1\nEndTime: 2\n\n");
  run(copy_of_h100 + "ln -s p/kernels.json soft.json; ln upload.json hard.json; ln -s p other; cp /bin/true app");
  const std::string before = run(digest_of_all).out;
  for (const std::string command : {"replay p run --schedule run/tasks.rec", "replay p cholesky --trace p/kernels.json",
                                    "replay p cholesky --trace soft.json", "replay p upload.json --trace hard.json",
                                    "show p --report p/platform.xml", "show p --report other/platform.xml",
                                    "sweep p upload.json --csv p/bandwidth.tsv",
                                    "sweep p upload.json --report upload.json", "compose --from p --count 2 -o p",
                                    "run p --result app -- ./app", "replay p cholesky --report a.json --trace a.json"})
    check_failure(run("nodetwin " + command), ExitCode::BadInput, {"already uses"});
  BOOST_TEST(run(digest_of_all).out == before);
}

BOOST_AUTO_TEST_CASE(a_read_only_target_is_exit_2_for_every_command) {
  run("mkdir locked; touch kept.html; chmod a-w locked kept.html");
  for (const std::string command :
       {"replay m.xml upload.json --report kept.html", "replay m.xml upload.json --trace locked/t.json",
        "show m.xml --report locked/p.html", "sweep m.xml upload.json -o locked/s", "export m.xml --to skepu -o locked",
        "import m.xml -o locked/p", "compose --gpu h200 -o locked/p"})
    check_failure(run("nodetwin " + command), ExitCode::BadInput, {"read-only"});
  BOOST_TEST(fs::is_empty(path() / "locked"));
}

BOOST_AUTO_TEST_CASE(a_closed_standard_output_never_lands_in_a_file) {
  run("nodetwin sweep m.xml upload.json -o sw >&-");
  BOOST_TEST(run("grep -r 'rank  ' sw").out == "");
  BOOST_TEST(run("nodetwin sweep m.xml upload.json -o sw --json").json()["points"][0]["exit"] == 0);
}

BOOST_AUTO_TEST_CASE(a_file_size_limit_is_exit_4_and_leaves_nothing_behind) {
  write("out/r.html", "old");
  check_failure(run("ulimit -f 4; nodetwin replay m.xml upload.json --report out/r.html"), ExitCode::MachineFailed,
                {"r.html"});
  BOOST_TEST(run("ls -A out; cat out/r.html").out == "r.html\nold");
}

BOOST_AUTO_TEST_CASE(the_next_run_removes_what_a_killed_one_left) {
  run("mkdir out; sh -c 'touch out/t.json.$$.partial'");
  BOOST_TEST(run("nodetwin replay m.xml upload.json --trace out/t.json >/dev/null; ls -A out").out == "t.json\n");
}

BOOST_AUTO_TEST_CASE(a_reader_that_leaves_does_not_cost_the_report) {
  run("(sleep 0.1; nodetwin replay m.xml upload.json --report r.html) | true");
  BOOST_TEST(contains(read("r.html"), "</html>"));
}

BOOST_AUTO_TEST_CASE(a_failed_export_leaves_the_earlier_one_whole) {
  run("nodetwin export m.xml --to starpu --host h -o out");
  const std::string before = run(digest_of_all).out;
  BOOST_TEST(run("ulimit -f 4; nodetwin export h800x8 --to starpu --host h -o out").code == 4);
  BOOST_TEST(run(digest_of_all).out == before);
}

BOOST_AUTO_TEST_CASE(a_sweep_does_not_answer_a_new_pipe_from_its_store) {
  const auto makespan_of = [&](const std::string& file) {
    return run("cat " + file + " | nodetwin sweep m.xml /dev/stdin -o sw --json")
        .json()["points"][0]["makespan_s"]
        .get<double>();
  };
  BOOST_CHECK_CLOSE(makespan_of("upload.json"), 101.01e-3, 1e-4);
  BOOST_CHECK_CLOSE(makespan_of("compute.json"), 111.01e-3, 1e-4);
}

BOOST_AUTO_TEST_SUITE_END()

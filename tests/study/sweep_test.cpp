#include "tests/study/sweep_case.hpp"
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(sweep_test)

BOOST_AUTO_TEST_CASE(crosses_the_axes_and_ranks_each_workload) {
  const RoundCase round;
  const std::string sweep = "nodetwin sweep m.xml upload.json compute.json --set RAM-CUDA0.bandwidth=1x,4x "
                            "--set '*.speed=1x,2x' ";
  const Json points = round.run(sweep + "--json --csv all.csv").json()["points"];
  const std::vector<std::pair<double, int>> expected{{101.01, 4}, {100.51, 3}, {26.01, 2},  {25.51, 1},
                                                     {111.01, 4}, {56.01, 2},  {110.26, 3}, {55.26, 1}};
  BOOST_TEST_REQUIRE(points.size() == expected.size());
  for (std::size_t index = 0; index < points.size(); ++index) {
    BOOST_CHECK_CLOSE(1e3 * points[index]["makespan_s"].get<double>(), expected[index].first, 1e-6);
    BOOST_TEST(points[index]["rank"] == expected[index].second);
  }
  const std::string csv = round.read("all.csv");
  BOOST_TEST(csv.starts_with("workload,platform,scheduler,RAM-CUDA0.bandwidth,*.speed,rank,makespan_s,"));
  BOOST_TEST(split_lines(csv).size() == 9U);
  const std::string table = round.run(sweep + "--top 2").out;
  BOOST_TEST(table.find("25.510 ms") < table.find("26.010 ms"));
  BOOST_TEST(!contains(table, "101.010 ms"));
}

BOOST_AUTO_TEST_CASE(a_failing_point_is_reported_and_the_others_go_on) {
  const RoundCase round;
  const Outcome outcome =
      round.run("nodetwin sweep m.xml,nowhere upload.json --scheduler =1+1,eager --json --csv all.csv");
  check_failure(outcome, ExitCode::BadInput, {"=1+1"});
  const Json json = Json::parse(outcome.out);
  BOOST_TEST(json["failed"] == 3);
  BOOST_CHECK_CLOSE(json["points"][1]["makespan_s"].get<double>(), 0.10101, 1e-6);
  BOOST_TEST(json["points"][3]["exit"] == 3);
  BOOST_TEST(contains(round.read("all.csv"), "upload.json,m.xml,'=1+1,"));
}

BOOST_FIXTURE_TEST_CASE(two_hundred_points_are_the_same_however_they_are_run, SweepCase) {
  const Outcome serial = run(sweep + "-j 1");
  BOOST_TEST(serial.json()["points"].size() == 200U);
  BOOST_TEST((run(sweep + "-j 2").out == serial.out));

  // The tasks of a Slurm array, one after the other: only the last prints.
  BOOST_TEST((run("export SLURM_ARRAY_TASK_{MIN=3,MAX=7,STEP=2,COUNT=3}\nfor id in 7 3 5; do SLURM_ARRAY_TASK_ID=$id " +
                  sweep + "-o array; done")
                  .out == serial.out));
  // Merged again by ranks of srun, which have nothing left to run.
  const Outcome again =
      run("for id in 0 1; do SLURM_PROCID=$id SLURM_STEP_NUM_TASKS=2 " + sweep + "-o array & done; wait");
  BOOST_TEST((again.out == serial.out));
  BOOST_TEST(contains(again.err, "100 points kept and 0 to run"), again.err);
}

BOOST_FIXTURE_TEST_CASE(a_killed_sweep_resumes, SweepCase) {
  // However far it got, its store is then cut inside the twentieth result.
  run("mkdir kept; store=kept/part-1-of-1.jsonl; touch $store\n" + sweep +
      "-o kept -j 1 & sweep=$!\n"
      "while kill -0 $sweep && (( $(wc -l < $store) < 20 )); do sleep 0.02; done\n"
      "kill -9 $sweep; wait $sweep; sed -i 20q $store; truncate -s -20 $store");
  const Outcome resumed = run(sweep + "-o kept");
  BOOST_TEST(contains(resumed.err, "19 points kept and 181 to run"), resumed.err);
  BOOST_TEST((resumed.out == run(sweep).out));
  BOOST_TEST(contains(run(sweep + "-o kept").err, "200 points kept"));
}

BOOST_AUTO_TEST_CASE(a_stored_result_is_not_used_once_its_inputs_change) {
  const RoundCase round;
  const auto makespan_s = [&] {
    return round.run("nodetwin sweep m.xml upload.json -o kept --json").json()["points"][0]["makespan_s"].get<double>();
  };
  BOOST_CHECK_CLOSE(makespan_s(), 0.10101, 1e-6);
  round.write("m.xml", write_platform_xml(round_platform(1, 1, 0.5e9)));
  BOOST_CHECK_CLOSE(makespan_s(), 0.20101, 1e-6);
  round.write("upload.json", round.read("compute.json"));
  BOOST_CHECK_CLOSE(makespan_s(), 0.11201, 1e-6);
}

BOOST_AUTO_TEST_CASE(a_batch_script_is_one_part) {
  const Outcome outcome =
      RoundCase().run("SLURM_PROCID=0 SLURM_NTASKS=4 nodetwin sweep m.xml upload.json --seed 1..3 --json");
  BOOST_TEST(outcome.json()["points"].size() == 3U);
}

BOOST_AUTO_TEST_CASE(bad_axes_are_refused_before_any_point_runs) {
  const RoundCase round;
  for (const auto& [flags, cause] :
       std::map<std::string, std::string>{{"--set Share.bandwidth=1,2GB/s", "only some values have a unit"},
                                          {"--set gpus=1 --set GPUS=2", "twice"},
                                          {"--set Share.width=1,2", "not a key"},
                                          {"--seed 5..1", "empty"},
                                          {"--seed 1..1e15", "limit"},
                                          {"--seed 1..2000 --cpus 1..2000", "limit"},
                                          {"--part 1/2", "-o DIR"},
                                          {"--part 3/2 -o kept", "from 1 to N"},
                                          {"-o m.xml", "not a folder"}})
    check_failure(round.run("nodetwin sweep m.xml upload.json " + flags), ExitCode::BadInput, {cause});
  check_failure(
      round.run("export SLURM_ARRAY_TASK_{ID=1,MIN=1,MAX=9,COUNT=3}; nodetwin sweep m.xml upload.json -o kept"),
      ExitCode::BadInput, {"--array=0-7"});
}

BOOST_AUTO_TEST_SUITE_END()

#include "simplatform/interchange/import.hpp"
#include "simplatform/interchange/starpu_bus.hpp"
#include "simplatform/interchange/starpu_folder.hpp"
#include "simplatform/interchange/starpu_models.hpp"
#include "simplatform/model/paths.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(starpu_test)

struct Sampling : Scratch {
  Sampling() { fs::copy(source_dir() / "tests/interchange/fixtures/starpu", path(), fs::copy_options::recursive); }
  void edit(const std::string& name, const std::string& from, const std::string& to) {
    write(name, edited(read_text(*this / name), from, to).content);
  }
  Calibration load(const std::string& host = "") { return import_calibration({path()}, host, warnings); }
  Warnings warnings;
};

BOOST_FIXTURE_TEST_CASE(the_xml_gives_the_links_and_the_matrix_the_finer_latency, Sampling) {
  const Platform platform = load().platform;
  BOOST_TEST(platform.name == "duo");
  BOOST_CHECK_CLOSE(Paths(platform).seconds(1, 0, 12'000'000), 1009.6e-6, 1e-9);
  BOOST_TEST(platform.find_link("RAM-CUDA1")->copies.queue == "CUDA1.in");
  BOOST_TEST(platform.find_link("CUDA0-CUDA1")->copies.queue == "CUDA1.in");
  BOOST_TEST(platform.find_link("CUDA0-CUDA1")->copies.blocks == "CUDA0.in");
  BOOST_TEST(platform.find_host("OpenCL0")->same_as == "CUDA0");
}

BOOST_FIXTURE_TEST_CASE(hand_edits_of_the_xml_win, Sampling) {
  edit("bus/duo.platform.v4.xml", R"("10000000000Bps" latency="0.000010s")", R"("5GBps" latency="3us")");
  const Calibration calibration = load();
  BOOST_CHECK_CLOSE(Paths(calibration.platform).seconds(0, 1, 5'000'000), 1003e-6, 1e-9);
  BOOST_TEST(calibration.matrices.bandwidth_Bps.at(0, 1).value() == 10e9);
}

BOOST_FIXTURE_TEST_CASE(matrices_alone_give_direct_and_staged_paths, Sampling) {
  fs::remove(*this / "bus/duo.platform.v4.xml");
  const Calibration calibration = load();
  const Paths paths(calibration.platform);
  BOOST_TEST(paths.bandwidth_Bps(2, 1) == 21e9);
  BOOST_TEST(paths.hops(1, 3).size() == 2U);
  BOOST_TEST((calibration.platform.find_link("Share")->origin == Origin::Estimated));
  fs::remove(*this / "bus/duo.config");
  fs::remove(*this / "bus/duo.affinity");
  warnings.clear();
  BOOST_TEST(load().platform.hosts_of(HostKind::Cuda).size() == 3U);
  BOOST_TEST(contains(warnings.at(0), "without a .config"));
}

BOOST_AUTO_TEST_CASE(a_second_numa_row_is_no_gpu) {
  const Scratch folder;
  folder.write("h.config",
               "4 # Number of CPUs\n2 # Number of NUMA nodes\n1 # Number of CUDA nodes\n0 # Number of OpenCL nodes\n");
  folder.write("h.bandwidth", "0 7000 5000\n7100 0 9000\n5100 9100 0\n");
  folder.write("h.latency", "0 1 12\n1 0 10\n12 10 0\n");
  folder.write("h.affinity", "# GPU NUMA0 NUMA1\n0 1 0\n");
  for (const bool with_xml : {false, true}) {
    if (with_xml)
      folder.write("h.platform.xml", R"(<platform version="3"><AS id="AS0" routing="Full"><host id="RAM" power="1"/>
        <host id="CPU0" power="1"/><host id="CPU1" power="1"/><host id="CPU2" power="1"/><host id="CPU3" power="1"/>
        <host id="CUDA0" power="1"/><link id="bus" bandwidth="9e9" latency="0"/>
        <route src="RAM" dst="CUDA0"><link_ctn id="bus"/></route></AS></platform>)");
    Warnings warnings;
    const Calibration calibration = import_calibration({folder.path()}, "", warnings);
    const Paths paths(calibration.platform);
    BOOST_TEST(paths.bandwidth_Bps(paths.node("RAM1"), paths.node("CUDA0")) == 9e9);
    BOOST_TEST(paths.bandwidth_Bps(0, 1) == 7e9);
    BOOST_TEST(calibration.platform.find_host("CUDA0")->near == "RAM1");
    BOOST_TEST(calibration.affinity.at(0).cores.at(0) == "CPU2");
  }
}

BOOST_FIXTURE_TEST_CASE(the_old_layout_has_no_numa_count_and_ranks_cores, Sampling) {
  edit("bus/duo.config", "1 # Number of NUMA nodes\n", "");
  write("bus/duo.affinity", "# GPU\tCPU0\tCPU1\tCPU2\tCPU3\n0\t0 1 2 3\n1\t3 2 1 0\n0\t0 1 2 3\n");
  BOOST_TEST(load().affinity.at(1).cores.at(0) == "CPU3");
}

BOOST_FIXTURE_TEST_CASE(several_hosts_need_a_choice, Sampling) {
  fs::copy(*this / "bus/duo.platform.v4.xml", *this / "bus/trio.platform.v4.xml");
  check_error([&] { load(); }, ExitCode::BadInput, {"--host", "duo, trio"});
  check_error([&] { load("solo"); }, ExitCode::BadInput, {"no host 'solo'"});
  BOOST_TEST(load("Trio").kernels.models.empty());
}

BOOST_FIXTURE_TEST_CASE(kernel_models_keep_devices_apart_and_take_the_fastest_implementation, Sampling) {
  const KernelModels kernels = load().kernels;
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("scale", "CPU2", 1000, 0xabcd)->seconds, 30e-6, 1e-9);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("scale", "CPU2", 2000)->seconds, 90e-6, 1e-9);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("scale", "CUDA1", 64)->seconds, (0.25 * 64 + 7) * 1e-6, 1e-9);
  BOOST_CHECK_CLOSE(Predictor(kernels).predict("fill", "CPU0", 1000)->seconds, 50e-6, 1e-9);
  BOOST_TEST(Predictor(kernels).predict("fill", "CUDA1", 1000)->flops == 250);
  BOOST_TEST(!Predictor(kernels).predict("fill", "CUDA0", 1000));
  BOOST_TEST(contains(warnings.at(0), "parallel workers"));
}

BOOST_AUTO_TEST_CASE(versions_43_and_44_share_their_neighbours_layouts) {
  Warnings warnings;
  const Text v43 = edited(sample_text("interchange/fixtures/starpu/codelets/42/fill.duo"), "42", "43");
  BOOST_TEST(read_starpu_models(v43, "fill", warnings).size() == 2U);
  const Text v44{"k", "44\n1\n1\n2\n3\n1\n1\n1\n0 0 0 0 nan nan 0 0 0\nnan nan nan\nff 8 0 5 0 5 25 1\n"};
  BOOST_TEST(read_starpu_models(v44, "k", warnings).at(0).device == "OpenCL3");
}

BOOST_AUTO_TEST_CASE(files_read_as_people_save_them) {
  Sampling clean;
  Sampling saved;
  for (const char* name : {"bus/duo.config", "bus/duo.bandwidth", "bus/duo.latency", "codelets/45/scale.duo"})
    saved.edit(name, "\n", "\r\n\r\n# note\r\n");
  saved.edit("bus/duo.bandwidth", "\t", "  ");
  saved.edit("bus/duo.latency", "nan", "NaN");
  saved.edit("bus/duo.config", "Number of CUDA", "number of cuda");
  saved.write("bus/duo.affinity", "\xEF\xBB\xBFMy ranking\n0,0\n1,0\n0,0");
  check_same_matrix(saved.load().matrices.bandwidth_Bps, clean.load().matrices.bandwidth_Bps);
  check_same_matrix(saved.load().matrices.latency_s, clean.load().matrices.latency_s);
}

BOOST_AUTO_TEST_CASE(damage_is_refused_with_file_line_and_cause) {
  const auto check = [](const std::string& name, const std::string& from, const std::string& to,
                        const std::vector<std::string>& parts) {
    Sampling folder;
    folder.edit(name, from, to);
    check_error([&] { folder.load(); }, ExitCode::BadInput, parts);
  };
  for (const char* figure : {"0", "-1", "nan", "inf", "8000,5"})
    check("bus/duo.bandwidth", "8.000000e+03", figure, {"duo.bandwidth:2: ", figure});
  check("bus/duo.latency", "1.040000e+01\t", "", {"duo.latency:3: ", "damaged"});
  check("bus/duo.config", "2 # Number of CUDA", "1 # Number of CUDA", {"different calibrations"});
  check("bus/duo.config", "4 # Number of CPUs", "4", {"duo.config:2: ", "what it counts"});
  check("bus/duo.config", "4 #", "4097 #", {"4096 workers"});
  check("bus/duo.affinity", "1\t0", "0\t0", {"duo.affinity:3: ", "repeated"});
}

BOOST_AUTO_TEST_CASE(export_then_import_keeps_the_matrices_with_or_without_the_xml) {
  std::mt19937 random(5);
  for (int round = 0; round < 30; ++round) {
    Calibration calibration{.platform = random_platform(random)};
    calibration.matrices = matrices_of(calibration.platform, Origin::Measured);
    const Scratch folder;
    Warnings warnings;
    for (const auto& [name, content] : export_starpu(calibration, "h", warnings))
      folder.write(name, content);
    for (const char* next_to_go : {"bus/h.platform.v4.xml", "bus/h.platform.xml", "bus/h.affinity"}) {
      const Calibration again = import_calibration({folder.path()}, "", warnings);
      check_same_matrix(again.matrices.bandwidth_Bps, calibration.matrices.bandwidth_Bps);
      check_same_matrix(again.matrices.latency_s, calibration.matrices.latency_s);
      check_same_matrix(matrices_of(again.platform, Origin::Imported).bandwidth_Bps,
                        calibration.matrices.bandwidth_Bps);
      fs::remove(folder / next_to_go);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

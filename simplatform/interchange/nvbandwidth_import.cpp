#include "simplatform/base/units.hpp"
#include "simplatform/interchange/assembly.hpp"
#include "simplatform/interchange/machine_facts.hpp"
#include "simplatform/interchange/nvbandwidth.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace nodetwin {

namespace {

/// nvbandwidth reports steady rates, and not the size of its copies.
class NvbandwidthExperiments {
public:
  NvbandwidthExperiments(const NvbandwidthReport& report, Warnings& notes)
      : report_(report), notes_(notes), gpus_(report.models.size()) {}

  std::vector<Experiment> build() && {
    require_host_tests();
    add_each_gpu();
    if (gpus_ > 1) {
      add_all_at_once("all uploads", {"host_to_all_memcpy_ce"}, {});
      add_all_at_once("all downloads", {}, {"all_to_host_memcpy_ce"});
      add_all_at_once("all two-way", {"host_to_all_bidirectional_memcpy_ce"}, {"all_to_host_bidirectional_memcpy_ce"});
      add_peers();
    }
    note_unused_tests();
    return std::move(experiments_);
  }

private:
  struct Flow {
    std::string src;
    std::string dst;
    std::string test;
    std::optional<double> rate_Bps;
  };
  using Tests = std::vector<std::string>;

  static std::string gpu_name(std::size_t gpu) { return host_name(HostKind::Cuda, gpu); }

  /// Nothing if the test did not run, or has N/A there.
  std::optional<double> cell(const std::string& test, std::size_t row, std::size_t column) const {
    const auto found = report_.tests.find(test);
    return found == report_.tests.end() ? std::nullopt : found->second.rows.at(row).at(column);
  }

  Flow upload(const std::string& test, std::size_t gpu) const {
    return {"RAM", gpu_name(gpu), test, cell(test, 0, gpu)};
  }
  Flow download(const std::string& test, std::size_t gpu) const {
    return {gpu_name(gpu), "RAM", test, cell(test, 0, gpu)};
  }
  Flow peer(const std::string& test, std::size_t src, std::size_t dst) const {
    return {gpu_name(src), gpu_name(dst), test, cell(test, src, dst)};
  }

  void require_host_tests() const {
    for (const char* test : {"host_to_device_memcpy_ce", "device_to_host_memcpy_ce"})
      for (std::size_t gpu = 0; gpu < std::max<std::size_t>(gpus_, 1); ++gpu)
        if (gpus_ == 0 || !cell(test, 0, gpu))
          throw InputError({report_.file},
                           fmt::format("there is no result of {} for device {}, and _sm tests do not time the copy "
                                       "engines. Run: nvbandwidth -t host_to_device_memcpy_ce device_to_host_memcpy_ce",
                                       test, gpu));
  }

  Experiment& add_copies(const std::string& name, const std::vector<Flow>& flows) {
    Experiment& experiment = experiments_.emplace_back(Experiment{name});
    for (const Flow& flow : flows)
      experiment.copies.push_back(
          {.src = flow.src, .dst = flow.dst, .stream = static_cast<std::uint32_t>(experiment.copies.size())});
    return experiment;
  }

  /// Does nothing, and returns false, unless every rate is known.
  bool add(const std::string& name, const std::vector<Flow>& flows) {
    if (!std::ranges::all_of(flows, [](const Flow& flow) { return flow.rate_Bps.has_value(); }))
      return false;
    Experiment& experiment = add_copies(name, flows);
    for (const Flow& flow : flows) {
      experiment.rates_Bps.push_back(std::round(*flow.rate_Bps));
      experiment.total_Bps += experiment.rates_Bps.back();
      used_.insert(flow.test);
    }
    return true;
  }

  void note_not_measured(const std::string& what, const std::string& effect, const Tests& tests) {
    notes_.push_back(
        fmt::format("not measured: {}, so {}; run nvbandwidth with {} too", what, effect, fmt::join(tests, " and ")));
  }

  void add_each_gpu() {
    const Tests two_way{"host_to_device_bidirectional_memcpy_ce", "device_to_host_bidirectional_memcpy_ce"};
    const std::string local = "device_local_copy";
    bool has_duplex = true;
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      add("lone", {upload("host_to_device_memcpy_ce", gpu)});
      add("lone", {download("device_to_host_memcpy_ce", gpu)});
      has_duplex &= add("two-way", {upload(two_way[0], gpu), download(two_way[1], gpu)});
      add("lone", {{gpu_name(gpu), gpu_name(gpu), local, cell(local, 0, gpu)}});
    }
    if (!has_duplex)
      note_not_measured("a GPU's upload beside its download", "neither slows the other", two_way);
  }

  void add_all_at_once(const std::string& name, Tests up_tests, const Tests& down_tests) {
    std::vector<Flow> flows;
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      for (const std::string& test : up_tests)
        flows.push_back(upload(test, gpu));
      for (const std::string& test : down_tests)
        flows.push_back(download(test, gpu));
    }
    if (add(name, flows))
      return;
    std::ranges::copy(down_tests, std::back_inserter(up_tests));
    note_not_measured(name + " at once", "they get no limit of their own", up_tests);
  }

  /// The table has only each GPU's total with all its peers. A read test serves where the write test did not run.
  void add_fan(const std::string& lone_test, bool inward) {
    const std::string write_test = inward ? "all_to_one_write_ce" : "one_to_all_write_ce";
    const std::string read_test = inward ? "one_to_all_read_ce" : "all_to_one_read_ce";
    const std::string& test = report_.tests.contains(write_test) ? write_test : read_test;
    double unlimited_Bps = 0;
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      std::vector<Flow> flows;
      double lone_sum_Bps = 0;
      for (std::size_t other = 0; other < gpus_; ++other)
        if (const Flow flow = inward ? peer(lone_test, other, gpu) : peer(lone_test, gpu, other);
            other != gpu && flow.rate_Bps) {
          flows.push_back(flow);
          lone_sum_Bps += *flow.rate_Bps;
        }
      const std::optional<double> total_Bps = cell(test, 0, gpu);
      if (total_Bps && !flows.empty()) {
        add_copies(inward ? "all to one" : "one to all", flows).total_Bps = std::round(*total_Bps);
        used_.insert(test);
      } else if (flows.size() > 1) {
        unlimited_Bps = std::max(unlimited_Bps, lone_sum_Bps);
      }
    }
    if (unlimited_Bps > 0)
      note_not_measured(inward ? "a GPU's limit from all its peers at once" : "a GPU's limit to all its peers at once",
                        fmt::format("there is no limit and each copy keeps its full rate, up to {} in all",
                                    format_bandwidth(unlimited_Bps)),
                        {write_test});
  }

  /// Writes, which a peer copy normally is, unless only reads were measured.
  void add_peers() {
    const std::string writes = "device_to_device_memcpy_write_ce";
    const std::string reads = "device_to_device_memcpy_read_ce";
    const bool only_reads = report_.tests.contains(reads) && !report_.tests.contains(writes);
    const std::string& lone = only_reads ? reads : writes;
    const std::string both = fmt::format("device_to_device_bidirectional_memcpy_{}_ce", only_reads ? "read" : "write");
    for (std::size_t src = 0; src < gpus_; ++src)
      for (std::size_t dst = 0; dst < gpus_; ++dst)
        if (src != dst) {
          add("peer", {peer(lone, src, dst)});
          if (src < dst)
            add("peer two-way", {peer(both, src, dst), peer(both, dst, src)});
        }
    if (!used_.contains(lone) && !used_.contains(both))
      note_not_measured("copies between GPUs", "they go through RAM", {lone});
    else if (!used_.contains(lone))
      note_not_measured("lone copies between GPUs", "they are as slow as two-way ones", {lone});
    else if (!used_.contains(both))
      note_not_measured("opposite copies between two GPUs", "neither slows the other", {both});
    add_fan(lone, true);
    add_fan(lone, false);
  }

  void note_unused_tests() {
    Tests unused;
    for (const auto& [test, table] : report_.tests) {
      const bool repeats_a_lone_test = gpus_ == 1 && test.find("all") != std::string::npos;
      if (!used_.contains(test) && !repeats_a_lone_test)
        unused.push_back(test);
    }
    if (!unused.empty())
      notes_.push_back(fmt::format("not used: {}. Write tests win over read tests, and a table of one way needs that "
                                   "of the other",
                                   fmt::join(unused, ", ")));
  }

  const NvbandwidthReport& report_;
  Warnings& notes_;
  std::size_t gpus_;
  std::vector<Experiment> experiments_;
  std::set<std::string> used_; ///< The tests that gave an experiment.
};

} // namespace

MachineFacts read_nvbandwidth_facts(const Text& text) {
  MachineFacts facts{.file = text.file, .lists_every_gpu = true, .has_contention = true};
  const NvbandwidthReport report = read_nvbandwidth(text, facts.notes);
  facts.models = report.models;
  facts.notes.push_back(fmt::format("estimated: every latency, at {}, since nvbandwidth times no small copy",
                                    format_seconds(estimated_latency_s)));
  facts.notes.emplace_back(
      "unknown: the buffer size, which nvbandwidth does not print; its rates serve for every size");
  facts.experiments = NvbandwidthExperiments(report, facts.notes).build();
  return facts;
}

} // namespace nodetwin

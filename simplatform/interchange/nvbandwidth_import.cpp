#include "simplatform/base/units.hpp"
#include "simplatform/fit/fit.hpp"
#include "simplatform/interchange/assembly.hpp"
#include "simplatform/interchange/nvbandwidth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nodetwin {

namespace {

/// nvbandwidth reports steady rates. Each becomes a copy that keeps its rate for one second, so that all the copies
/// of an experiment end together.
class NvbandwidthExperiments {
public:
  explicit NvbandwidthExperiments(const NvbandwidthReport& report) : report_(report), gpus_(report.models.size()) {}

  std::vector<Experiment> build() {
    require_host_tests();
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      add("lone", {upload("host_to_device_memcpy_ce", gpu)});
      add("lone", {download("device_to_host_memcpy_ce", gpu)});
      add("two-way", {upload("host_to_device_bidirectional_memcpy_ce", gpu),
                      download("device_to_host_bidirectional_memcpy_ce", gpu)});
    }
    if (gpus_ > 1) {
      add_all_at_once("all uploads", "host_to_all_memcpy_ce", "");
      add_all_at_once("all downloads", "", "all_to_host_memcpy_ce");
      add_all_at_once("all two-way", "host_to_all_bidirectional_memcpy_ce", "all_to_host_bidirectional_memcpy_ce");
      add_peers();
    }
    return std::move(experiments_);
  }

private:
  struct Flow {
    std::string src;
    std::string dst;
    std::optional<double> rate_Bps;
  };

  static std::string gpu_name(std::size_t gpu) { return host_name(HostKind::Cuda, gpu); }

  /// Nothing if the test did not run, or has N/A there.
  std::optional<double> cell(const std::string& test, std::size_t row, std::size_t column) const {
    const auto found = report_.tests.find(test);
    if (found == report_.tests.end())
      return std::nullopt;
    const auto& [where, rows] = found->second;
    const std::size_t wanted = test.starts_with("device_to_device") ? gpus_ : 1;
    if (rows.size() != wanted || rows[row].size() != gpus_)
      throw InputError(where,
                       fmt::format("the table of {} must have {} rows and {} columns, one for each listed device", test,
                                   wanted, gpus_));
    return rows[row][column];
  }

  Flow upload(const std::string& test, std::size_t gpu) const { return {"RAM", gpu_name(gpu), cell(test, 0, gpu)}; }
  Flow download(const std::string& test, std::size_t gpu) const { return {gpu_name(gpu), "RAM", cell(test, 0, gpu)}; }

  void require_host_tests() const {
    if (gpus_ == 0)
      throw InputError({report_.file}, "no line such as 'Device 0: NAME' lists a GPU; give nvbandwidth's whole output");
    for (const char* test : {"host_to_device_memcpy_ce", "device_to_host_memcpy_ce"})
      for (std::size_t gpu = 0; gpu < gpus_; ++gpu)
        if (!cell(test, 0, gpu))
          throw InputError({report_.file},
                           fmt::format("there is no result of {} for device {}, and _sm tests do not time the copy "
                                       "engines. Run: nvbandwidth -t host_to_device_memcpy_ce device_to_host_memcpy_ce",
                                       test, gpu));
  }

  static bool all_known(const std::vector<Flow>& flows) {
    return std::ranges::all_of(flows, [](const Flow& flow) { return flow.rate_Bps.has_value(); });
  }

  /// Does nothing unless every rate is known.
  void add(const std::string& name, const std::vector<Flow>& flows) {
    if (flows.empty() || !all_known(flows))
      return;
    Experiment& experiment = experiments_.emplace_back(Experiment{name});
    constexpr double end_s = 1 + estimated_latency_s;
    for (const Flow& flow : flows) {
      experiment.copies.push_back({flow.src, flow.dst, static_cast<std::uint64_t>(std::llround(*flow.rate_Bps)),
                                   MemoryKind::Pinned, static_cast<std::uint32_t>(experiment.copies.size())});
      experiment.ends.push_back({end_s, end_s, end_s, 1});
    }
  }

  void add_all_at_once(const std::string& name, const std::string& up_test, const std::string& down_test) {
    std::vector<Flow> flows;
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      if (!up_test.empty())
        flows.push_back(upload(up_test, gpu));
      if (!down_test.empty())
        flows.push_back(download(down_test, gpu));
    }
    // The two ways come from two runs, and split a full link unevenly. SimGrid splits evenly: the total is kept.
    if (flows.size() > gpus_ && all_known(flows)) {
      double total_Bps = 0;
      for (const Flow& flow : flows)
        total_Bps += *flow.rate_Bps;
      for (Flow& flow : flows)
        flow.rate_Bps = total_Bps / static_cast<double>(flows.size());
    }
    add(name, flows);
  }

  /// A write test has the source in the row, a read test in the column, whatever the arrow in its title says.
  Flow peer(const std::string& test, std::size_t src, std::size_t dst) const {
    return {gpu_name(src), gpu_name(dst), test.ends_with("_write_ce") ? cell(test, src, dst) : cell(test, dst, src)};
  }

  /// The table has only each GPU's total with all its peers.
  void add_fan(const std::string& name, const std::string& test, const std::string& lone_test, bool inward) {
    for (std::size_t gpu = 0; gpu < gpus_; ++gpu) {
      const std::optional<double> total_Bps = cell(test, 0, gpu);
      std::vector<Flow> flows;
      double lone_sum_Bps = 0;
      for (std::size_t other = 0; other < gpus_; ++other)
        if (const Flow flow = inward ? peer(lone_test, other, gpu) : peer(lone_test, gpu, other);
            other != gpu && flow.rate_Bps) {
          flows.push_back(flow);
          lone_sum_Bps += *flow.rate_Bps;
        }
      if (!total_Bps || flows.size() < 2)
        continue;
      for (Flow& flow : flows)
        flow.rate_Bps = std::max(1.0, *flow.rate_Bps * *total_Bps / lone_sum_Bps);
      add(name, flows);
    }
  }

  /// Writes, which a peer copy normally is, unless only reads were measured.
  void add_peers() {
    const bool writes = report_.tests.contains("device_to_device_memcpy_write_ce");
    const std::string way = writes ? "write_ce" : "read_ce";
    const std::string lone = "device_to_device_memcpy_" + way;
    const std::string both = "device_to_device_bidirectional_memcpy_" + way;
    for (std::size_t src = 0; src < gpus_; ++src)
      for (std::size_t dst = 0; dst < gpus_; ++dst)
        if (src != dst) {
          add("peer", {peer(lone, src, dst)});
          if (src < dst)
            add("peer two-way", {peer(both, src, dst), peer(both, dst, src)});
        }
    add_fan("all to one", writes ? "all_to_one_write_ce" : "one_to_all_read_ce", lone, true);
    add_fan("one to all", writes ? "one_to_all_write_ce" : "all_to_one_read_ce", lone, false);
  }

  const NvbandwidthReport& report_;
  std::size_t gpus_;
  std::vector<Experiment> experiments_;
};

} // namespace

Calibration import_nvbandwidth(const Text& text, Warnings& warnings) {
  const NvbandwidthReport report = read_nvbandwidth(text, warnings);
  Measurements measurements{
      .origin = Origin::Imported, .nodes = {{.name = "RAM"}}, .experiments = NvbandwidthExperiments(report).build()};
  for (const std::string& model : report.models)
    measurements.nodes.push_back({.name = host_name(HostKind::Cuda, measurements.nodes.size() - 1), .model = model});
  measurements.nodes.front().cores.resize(estimated_cores(report.models.size(), warnings));
  std::iota(measurements.nodes.front().cores.begin(), measurements.nodes.front().cores.end(), 0);
  warnings.push_back(fmt::format("estimated: every latency, at {}, since nvbandwidth times no small copy",
                                 format_seconds(estimated_latency_s)));
  Calibration calibration = fit(measurements, "");
  calibration.platform.description =
      fmt::format("{} x {}, imported from nvbandwidth's figures; latencies and cores are "
                  "estimated",
                  report.models.size(), report.models.front());
  return calibration;
}

} // namespace nodetwin

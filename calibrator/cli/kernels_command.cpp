#include "calibrator/cli/commands.hpp"
#include "calibrator/cli/options.hpp"
#include "calibrator/measure/findings.hpp"
#include "calibrator/measure/kernels.hpp"
#include "calibrator/measure/session.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/base/table.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/formats/kernels_json.hpp"
#include "simplatform/formats/measurements_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <map>

namespace nodetwin {
namespace {

class KernelsCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    output_.declare(arguments);
    arguments.option("--tiles", "LIST", orders_, parse_orders,
                     "Tile sizes in rows, such as 512,1024; by default 256 to 4096");
    devices_.declare(arguments);
    arguments.json_flag(json_);
  }

  void plan_files(FilePlan& plan) const override { plan.creates("-o", platform_files_in(output_.folder())); }

  ExitCode run() override {

    Machine machine = devices_.discover();
    PlatformStore store = output_.lock();
    Warnings warnings;
    const bool is_new = !store.holds_platform();
    Calibration calibration;
    if (!is_new) {
      calibration = load_calibration(std::filesystem::absolute(output_.folder()), warnings);
      warn(machine.provenance().warnings);
      require_same_hardware(calibration, machine);
    }
    std::vector<KernelModel> models;
    {
      const ProgressLine progress;
      models = measure_kernels(machine, orders_, progress.callback(), warnings);
      if (models.empty())
        throw MachineError(fmt::format("no kernel can be measured here: {}", fmt::join(warnings, "; ")));
      if (is_new)
        calibration = calibrate_bus(machine, {}, output_.name(), progress.callback());
      merge_models(calibration.kernels, models);
      // The pipelines are predicted from the usual tile sizes, and on the platform's own device names.
      if (calibration.measurements && orders_.empty() &&
          find_renamed(calibration.measurements->nodes, machine.nodes()).empty())
        if (std::vector<ProgramTrial> programs = measure_pipelines(machine, progress.callback()); !programs.empty())
          calibration.measurements->programs = std::move(programs);
    }
    if (is_new) {
      warn(calibration.measurements->provenance.warnings);
      store.save(calibration, warnings);
    } else {
      std::map<std::string, std::string> files{{"kernels.json", write_kernels_json(calibration.kernels)}};
      if (calibration.measurements)
        files["measurements.json"] = write_measurements_json(*calibration.measurements);
      store.update(files, warnings);
    }
    warn(warnings);
    print(models);
    return ExitCode::Done;
  }

private:
  static std::vector<int> parse_orders(std::string_view list, const Location& where) {
    std::vector<int> orders;
    for (const std::string_view word : split(list, ",; ")) {
      const std::uint64_t order = parse_count(word, where);
      if (order < 8 || order > 8192)
        throw InputError(where, "a tile has 8 to 8192 rows");
      if (std::ranges::count(orders, static_cast<int>(order)) == 0)
        orders.push_back(static_cast<int>(order));
    }
    return orders;
  }

  void require_same_hardware(const Calibration& calibration, const Machine& machine) const {
    if (!calibration.measurements || calibration.measurements->provenance.fingerprint.empty())
      return;
    const HardwareChanges changes =
        compare_hardware(calibration.measurements->provenance.fingerprint, machine.provenance().fingerprint);
    if (!changes.added.empty())
      throw InputError({output_.folder()},
                       fmt::format("this platform was not measured with {}; first run: nodetwin-calibrate -o {}",
                                   fmt::join(changes.added, "; "), output_.folder().string()));
  }

  void print(const std::vector<KernelModel>& models) const {
    if (json_) {
      fmt::print("{}", write_kernels_json({models}));
      return;
    }
    std::vector<TableRow> rows{{"kernel", "on", "sizes", "largest", "takes", "Gflop/s", "first call adds"}};
    for (const KernelModel& model : models) {
      const KernelSample& largest = model.history.back();
      rows.push_back({model.kernel, model.device, std::to_string(model.history.size()), format_bytes(largest.bytes),
                      format_seconds(largest.mean_s), fmt::format("{:.1f}", largest.flops / largest.mean_s / 1e9),
                      format_seconds(model.first_call_s)});
    }
    fmt::print("{}\nWrote {}\n", format_table(rows), (output_.folder() / "kernels.json").string());
  }

  FolderOptions output_;
  DeviceOptions devices_;
  std::vector<int> orders_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_kernels_command() {
  return std::make_unique<KernelsCommand>();
}
} // namespace nodetwin

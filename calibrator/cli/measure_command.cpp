#include "calibrator/cli/commands.hpp"
#include "calibrator/cli/options.hpp"
#include "calibrator/measure/findings.hpp"
#include "calibrator/measure/kernels.hpp"
#include "calibrator/measure/session.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/formats/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nodetwin {
namespace {

class MeasureCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    output_.declare(arguments);
    arguments.flag("--force", force_, "Measure even if the folder already describes this hardware");
    arguments.flag("--quick", quick_, "Only the matrices, the pinned curve, queues and duplex");
    arguments.flag("--full", full_, "More rounds and larger copies, with the kernels and pipelines");
    devices_.declare(arguments);
    arguments.flag("--no-peer", no_peer_, "Stage copies between devices through RAM");
    arguments.json_flag(json_);
  }

  /// A read-only platform can still be reused.
  void plan_files(FilePlan& plan) const override {
    if (force_ || !std::filesystem::exists(output_.folder() / "platform.xml"))
      plan.creates("-o", platform_files_in(output_.folder()));
  }

  ExitCode run() override {
    if (quick_ && full_)
      throw InputError("--quick and --full exclude each other; give one");
    const BusOptions options{quick_ ? Effort::Quick : full_ ? Effort::Full : Effort::Default, !no_peer_};
    Machine machine = devices_.discover();
    const Provenance now = provenance_of(machine, options);
    PlatformStore store = output_.lock();
    const std::optional<Calibration> earlier = store.holds_platform() ? load_earlier() : std::nullopt;
    const bool same_hardware = earlier && describes(*earlier, now);
    if (same_hardware && !force_ && (!full_ || earlier->measurements->provenance.effort == now.effort)) {
      warn(now.warnings);
      warn(find_renamed(earlier->measurements->nodes, machine.nodes()));
      print(*earlier, false);
      return ExitCode::Done;
    }
    Warnings warnings;
    const Calibration calibration =
        measure(machine, options, same_hardware ? earlier->kernels : KernelModels{}, warnings);
    warn(calibration.measurements->provenance.warnings);
    store.save(calibration, warnings);
    warn(warnings);
    print(calibration, true);
    return ExitCode::Done;
  }

private:
  std::optional<Calibration> load_earlier() const {
    try {
      Warnings warnings;
      return load_calibration(std::filesystem::absolute(output_.folder()), warnings);
    } catch (const Error& failure) {
      warn(fmt::format("measuring again, because the platform is damaged: {}", failure.what()));
      return std::nullopt;
    }
  }

  /// A calibration that has more than this process can see still describes the machine.
  bool describes(const Calibration& earlier, const Provenance& now) const {
    if (!earlier.measurements || earlier.measurements->provenance.fingerprint.empty()) {
      warn("measuring, because the platform does not say which hardware it came from");
      return false;
    }
    const auto [added, missing] = compare_hardware(earlier.measurements->provenance.fingerprint, now.fingerprint);
    if (!added.empty())
      warn(fmt::format("measuring again, because the hardware changed. New: {}{}{}", fmt::join(added, "; "),
                       missing.empty() ? "" : ". Gone: ", fmt::join(missing, "; ")));
    else if (!missing.empty())
      warn(fmt::format("the calibration in the folder is fuller than what is visible now. Hidden or gone: {}",
                       fmt::join(missing, "; ")));
    return added.empty();
  }

  Calibration measure(Machine& machine, const BusOptions& options, KernelModels kernels, Warnings& warnings) const {
    const ProgressLine progress;
    if (full_)
      merge_models(kernels, measure_kernels(machine, {}, progress.callback(), warnings));
    Calibration calibration = calibrate_bus(machine, options, output_.name(), progress.callback());
    calibration.kernels = std::move(kernels);
    return calibration;
  }

  void print(const Calibration& calibration, bool measured) const {
    const std::string folder = output_.folder();
    const Provenance& provenance = calibration.measurements->provenance;
    if (calibration.affinity.empty())
      warn("no device was found, so the platform is CPU-only");
    if (json_) {
      Json json{{"folder", folder}, {"measured", measured}};
      json.update(platform_json(calibration));
      fmt::print("{}", to_text(json));
      return;
    }
    fmt::print("{}: {}\n{}\n", calibration.platform.name, calibration.platform.description,
               matrices_text(calibration.matrices));
    if (measured)
      fmt::print("Wrote {0}. Next: nodetwin show {0}\n", folder);
    else
      fmt::print("Reused {}: the hardware matches its {} calibration of {}. --force measures again.\n", folder,
                 provenance.effort, provenance.date);
  }

  FolderOptions output_;
  DeviceOptions devices_;
  bool force_ = false;
  bool quick_ = false;
  bool full_ = false;
  bool no_peer_ = false;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_measure_command() {
  return std::make_unique<MeasureCommand>();
}
} // namespace nodetwin

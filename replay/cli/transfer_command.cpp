#include "simplatform/base/json.hpp"
#include "simplatform/base/table.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/engine/copy_list.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/program/command.hpp"

#include <fmt/core.h>

namespace nodetwin {
namespace {

class TransferCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORM", platform_, "A platform's folder, XML file or name");
    arguments.positional("COPY", specs_, "Copies, all issued at time 0 in this order");
    arguments.option("--memory", "KIND", memory_, "The RAM buffers: pinned, pageable or write-combined");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    const std::vector<Copy> copies = parse_copies();
    Warnings warnings;
    const Calibration calibration = load_calibration(platform_, warnings);
    warn(warnings);
    const std::vector<CopyTimes> times = simulate_copies(calibration.platform, copies);

    Json transfers = Json::array();
    std::vector<TableRow> rows{{"from", "to", "size", "start", "end", "rate"}};
    for (std::size_t index = 0; index < copies.size(); ++index) {
      const Copy& copy = copies[index];
      const auto [start_s, end_s] = times[index];
      transfers.push_back(
          {{"src", copy.src}, {"dst", copy.dst}, {"bytes", copy.bytes}, {"start_s", start_s}, {"end_s", end_s}});
      rows.push_back({copy.src, copy.dst, format_bytes(copy.bytes), format_seconds(start_s), format_seconds(end_s),
                      end_s > start_s ? format_bandwidth(static_cast<double>(copy.bytes) / (end_s - start_s)) : "-"});
    }
    fmt::print("{}", json_ ? to_text({{"transfers", transfers}}) : format_table(rows));
    return ExitCode::Done;
  }

private:
  std::vector<Copy> parse_copies() const {
    const MemoryKind memory = parse_memory_kind(memory_, {"--memory"});
    std::vector<Copy> copies;
    for (const std::string& spec : specs_) {
      const std::vector<std::string_view> parts = split(spec, ":");
      if (parts.size() != 3)
        throw InputError(fmt::format("{} is not SRC:DST:SIZE, such as RAM:CUDA0:32MiB", quote(spec)));
      copies.push_back({canonical_host_name(parts[0]), canonical_host_name(parts[1]), parse_bytes(parts[2], {spec}),
                        memory, static_cast<std::uint32_t>(copies.size())});
    }
    return copies;
  }

  std::string platform_;
  std::vector<std::string> specs_;
  std::string memory_ = "pinned";
  bool json_ = false;
};

const bool transfer_registered = register_command<TransferCommand>(
    {40, "transfer", "Simulate copies that start together", "nodetwin transfer h100 RAM:CUDA0:32MiB CUDA0:RAM:32MiB"});

} // namespace
} // namespace nodetwin

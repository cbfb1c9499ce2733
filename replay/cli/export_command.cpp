#include "simplatform/base/json.hpp"
#include "simplatform/base/output.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/interchange/skepu.hpp"
#include "simplatform/interchange/starpu_folder.hpp"
#include "simplatform/program/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nodetwin {
namespace {

/// A calibration that is already there may be the only copy, so it is kept under another name.
void write_keeping_earlier(const std::filesystem::path& file, const std::string& content) {
  std::error_code failure;
  if (std::filesystem::create_directories(file.parent_path(), failure); failure)
    throw InputError({file.parent_path()}, "cannot create this folder: " + failure.message());
  if (std::filesystem::is_regular_file(file) && read_text(file).content != content) {
    std::string kept = file.string() + ".previous";
    for (int number = 2; std::filesystem::exists(kept); ++number)
      kept = fmt::format("{}.previous{}", file.string(), number);
    write_file(kept, read_text(file).content);
    warn(fmt::format("the earlier {} is kept as {}", file.filename().string(), kept));
  }
  write_file(file, content);
}

class ExportCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("PLATFORM", platform_, "A platform's folder, XML file or name");
    arguments.required("--to", "RUNTIME", runtime_, "starpu or skepu");
    arguments.required("-o,--output", "DIR", output_, "The folder to write into; for StarPU, its sampling folder");
    arguments.option("--host", "NAME", host_, "StarPU: the host name of the files (default: the platform's name)");
    arguments.option("--memory", "KIND", memory_, "SkePU: the RAM buffers, pinned, pageable or write-combined");
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    const bool to_starpu = equals_ignoring_case(runtime_, "starpu");
    if (!to_starpu && !equals_ignoring_case(runtime_, "skepu"))
      throw InputError({"--to"}, fmt::format("{} is not starpu or skepu", quote(runtime_)));
    if (output_.empty())
      throw InputError({"-o"}, "the folder's name is empty");
    const MemoryKind memory = parse_memory_kind(memory_, {"--memory"});
    Warnings warnings;
    const Calibration calibration = load_calibration(platform_, warnings);
    const std::string host = host_.empty() ? calibration.platform.name : host_;
    std::map<std::string, std::string> files;
    if (to_starpu)
      files = export_starpu(calibration, host, warnings);
    else
      files.emplace(skepu_file_name, export_skepu(calibration.platform, memory, warnings));
    warn(warnings);

    std::vector<std::string> written;
    for (const auto& [name, content] : files)
      write_keeping_earlier(written.emplace_back(std::filesystem::path(output_) / name), content);
    if (json_) {
      fmt::print("{}", to_text({{"files", written}}));
      return ExitCode::Done;
    }
    fmt::print("Wrote {}\n", fmt::join(written, "\n      "));
    if (to_starpu)
      fmt::print("StarPU reads them with STARPU_PERF_MODEL_DIR={} STARPU_HOSTNAME={}\n",
                 std::filesystem::absolute(output_).string(), host);
    return ExitCode::Done;
  }

private:
  std::string platform_;
  std::string runtime_;
  std::string output_;
  std::string host_;
  std::string memory_ = "pinned";
  bool json_ = false;
};

const bool export_registered = register_command<ExportCommand>(
    {85, "export", "Write a platform as StarPU's or SkePU's files", "nodetwin export h100 --to starpu -o sampling"});

} // namespace
} // namespace nodetwin

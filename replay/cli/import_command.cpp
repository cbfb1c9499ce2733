#include "replay/cli/commands.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/formats/store.hpp"
#include "simplatform/interchange/import.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <map>
#include <set>

namespace nodetwin {
namespace {

class ImportCommand final : public Command {
public:
  void declare(Arguments& arguments) override {
    arguments.positional("SOURCE", sources_, fmt::format("Files of one machine: {}", import_sources_text));
    arguments.required("-o,--output", "DIR", output_, "The platform folder to write");
    arguments.option("--host", "NAME", host_, "The machine to take from a StarPU folder that has several");
    arguments.option("--name", "NAME", name_, "The platform's name (default: StarPU's host, or the folder's name)");
    arguments.json_flag(json_);
  }

  void plan_files(FilePlan& plan) const override {
    for (const std::string& source : sources_) {
      plan.reads({source});
      plan.reads(platform_files_in(source));
    }
    plan.creates("-o", platform_files_in(output_));
  }

  ExitCode run() override {
    Warnings notes;
    Calibration calibration = import_calibration({sources_.begin(), sources_.end()}, host_, notes);
    std::string& name = calibration.platform.name;
    if (!name_.empty())
      name = name_;
    else if (name.empty())
      name = folder_name(output_);
    Warnings warnings;
    save_calibration(calibration, output_, warnings);
    warn(warnings);
    print(calibration, notes);
    return ExitCode::Done;
  }

private:
  void print(const Calibration& calibration, const Warnings& notes) const {
    const Platform& platform = calibration.platform;
    std::map<std::string, std::vector<std::string>> links{{"imported", {}}, {"estimated", {}}};
    for (const Link& link : platform.links)
      links[std::string(to_string(link.origin))].push_back(link.name);
    std::set<std::string> kernels;
    for (const KernelModel& model : calibration.kernels.models)
      kernels.insert(model.kernel);
    const std::size_t cores = platform.hosts_of(HostKind::Cpu).size();
    if (json_)
      return fmt::print("{}", to_text({{"name", platform.name},
                                       {"folder", output_},
                                       {"cores", cores},
                                       {"nodes", platform.memory_nodes()},
                                       {"links", links},
                                       {"kernels", kernels},
                                       {"notes", notes}}));
    fmt::print(
        "Wrote platform {} to {}\n  hosts:   {} cores; {}\n  links:   {} imported, {} estimated\n  kernels: {}\n",
        platform.name, output_, cores, fmt::join(platform.memory_nodes(), " "),
        platform.links.size() - links["estimated"].size(), links["estimated"].size(),
        kernels.empty() ? "none" : fmt::format("{}", fmt::join(kernels, " ")));
    for (const std::string& note : notes)
      fmt::print("  {}\n", note);
  }

  std::vector<std::string> sources_;
  std::string output_;
  std::string host_;
  std::string name_;
  bool json_ = false;
};

} // namespace

std::unique_ptr<Command> make_import_command() {
  return std::make_unique<ImportCommand>();
}
} // namespace nodetwin

#include "calibrator/cli/options.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/formats/folder.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace nodetwin {

namespace {

std::vector<std::string> parse_backends(std::string_view list, const Location& /*where*/) {
  std::vector<std::string> names;
  for (const std::string_view name : split(list, ",; "))
    names.push_back(to_lower(name));
  return names;
}

void rewrite_terminal_line(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0)
    fmt::print(stderr, "\r{}\033[K", text);
}

} // namespace

void DeviceOptions::declare(Arguments& arguments) {
  arguments.option("--backend", "LIST", choice_.backends, parse_backends, "Only these of cuda,opencl; or none");
  arguments.flag("--opencl-cpu", choice_.opencl_cpu, "Also take OpenCL devices that are processors, such as PoCL's");
}

Machine DeviceOptions::discover() const {
  return Machine::discover(choice_);
}

void FolderOptions::declare(Arguments& arguments) {
  arguments.option("-o,--output", "DIR", folder_, "The platform folder; by default NAME in your data folder");
  arguments.option("--name", "NAME", name_, "The platform's name; by default the folder's, or \"local\"");
}

std::filesystem::path FolderOptions::folder() const {
  if (!folder_.empty())
    return folder_;
  if (name_.find('/') != std::string::npos || name_.starts_with('.'))
    throw InputError({"--name"}, quote(name_) + " is a path; give it to -o");
  return user_platforms_folder() / name();
}

std::string FolderOptions::name() const {
  if (!name_.empty())
    return name_;
  if (folder_.empty())
    return "local";
  return folder_name(folder_);
}

PlatformStore FolderOptions::lock() const {
  return PlatformStore(
      folder(), [this] { fmt::print(stderr, "waiting for another program that writes {}\n", folder().string()); });
}

ProgressLine::~ProgressLine() {
  rewrite_terminal_line("");
}

Progress ProgressLine::callback() const {
  return
      [](std::string_view stage, double done) { rewrite_terminal_line(fmt::format("{:3.0f}% {}", 100 * done, stage)); };
}

} // namespace nodetwin

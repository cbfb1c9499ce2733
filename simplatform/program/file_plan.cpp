#include "simplatform/program/file_plan.hpp"

#include "simplatform/base/error.hpp"
#include "simplatform/base/output.hpp"
#include "simplatform/base/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace nodetwin {

namespace {

namespace fs = std::filesystem;

/// The superuser could write anyway, but a file that nobody may write is meant to stay.
bool is_writable(const fs::path& path) {
  constexpr fs::perms anyone = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  std::error_code ignored;
  return access(path.c_str(), W_OK) == 0 && (fs::status(path, ignored).permissions() & anyone) != fs::perms::none;
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored) || followed(one) == followed(other);
}

} // namespace

void FilePlan::reads(const std::vector<fs::path>& files) {
  for (const fs::path& file : files)
    if (!file.empty())
      inputs_.push_back(file);
}

void FilePlan::writes(const std::string& flag, const fs::path& file) {
  if (!file.empty())
    outputs_.push_back({flag, file, false});
}

void FilePlan::creates(const std::string& flag, const std::vector<fs::path>& files) {
  for (const fs::path& file : files)
    outputs_.push_back({flag, file, true});
}

void FilePlan::require_writable(const Output& output) {
  const auto refuse = [&](const fs::path& path, std::string_view cause) {
    throw InputError({output.flag}, fmt::format("{} {}", quote(path.string()), cause));
  };
  std::error_code ignored;
  if (fs::is_directory(output.file, ignored))
    refuse(output.file, "is a folder; a file name is needed");
  if (fs::exists(output.file, ignored) && !is_writable(output.file))
    refuse(output.file, "is read-only; give another name");
  fs::path folder = followed(output.file).parent_path();
  while (output.creates_folders && !fs::exists(folder, ignored) && folder.has_relative_path())
    folder = folder.parent_path();
  if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
    refuse(folder, "is a file, not a folder; give another name");
  if (!fs::is_directory(folder, ignored))
    throw InputError({output.flag}, fmt::format("there is no folder {}; create it first", quote(folder.string())));
  if (!is_writable(folder))
    refuse(folder, "is read-only; give another folder");
}

void FilePlan::require_safe() const {
  std::vector<fs::path> used = inputs_;
  for (const Output& output : outputs_) {
    if (std::error_code ignored; fs::is_other(output.file, ignored))
      continue;
    for (const fs::path& other : used)
      if (is_same_file(output.file, other))
        throw InputError({output.flag},
                         fmt::format("this command already uses {}; give another name", quote(output.file.string())));
    require_writable(output);
    used.push_back(output.file);
  }
}

} // namespace nodetwin

#pragma once

#include "simplatform/base/error.hpp"

#include <filesystem>
#include <functional>
#include <map>
#include <ostream>
#include <string_view>

/// Writing files so that a failure loses nothing. Each function throws a MachineError when the disk fails.
namespace nodetwin {

using WriteContent = std::function<void(std::ostream&)>;

/// Replaces `file` by what `write` produces, or leaves it as it was. A link is followed; a pipe or a device is written
/// to. Removes what a killed writer of the same file left behind.
void write_file(const std::filesystem::path& file, const WriteContent& write);
void write_file(const std::filesystem::path& file, std::string_view content);
/// The same for several files: none is replaced until all are written.
void write_files(const std::map<std::filesystem::path, std::string>& contents);

/// The file that `path` names once its links are followed, even if that file does not exist yet.
std::filesystem::path followed(const std::filesystem::path& path);

} // namespace nodetwin

#include "simplatform/base/output.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <unistd.h>

namespace nodetwin {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view partial_ending = ".partial";

void write_stream(const fs::path& target, const fs::path& shown, const WriteContent& write) {
  std::ofstream out(target, std::ios::binary);
  if (!out && errno != ENOSPC && errno != EDQUOT)
    throw InputError({shown}, fmt::format("cannot write this file: {}", std::strerror(errno)));
  write(out);
  out.close();
  if (!out)
    throw MachineError(fmt::format("{}: writing failed: {}", shown.string(), std::strerror(errno)));
}

/// Removes each FILE.PID.partial whose process is gone.
void remove_abandoned_partials(const fs::path& file) {
  const std::string prefix = file.filename().string() + ".";
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path(), ignored)) {
    const fs::path name = entry.path().filename();
    const std::string stem = name.stem();
    if (name.extension() != partial_ending || !stem.starts_with(prefix))
      continue;
    const std::string digits = stem.substr(prefix.size());
    const bool is_process_id = digits.size() <= 7 && digits.find_first_not_of("0123456789") == std::string::npos;
    const auto writer = static_cast<pid_t>(is_process_id ? to_number(digits).value_or(0) : 0);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH)
      fs::remove(entry.path(), ignored);
  }
}

/// A file's next content, written beside it. It is removed unless it takes the file's place.
class PartialFile {
public:
  explicit PartialFile(const fs::path& file)
      : shown_(file), file_(followed(file)),
        partial_(fmt::format("{}.{}{}", file_.string(), getpid(), partial_ending)) {
    remove_abandoned_partials(file_);
  }
  ~PartialFile() {
    std::error_code ignored;
    fs::remove(partial_, ignored);
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  void write(const WriteContent& content) const { write_stream(partial_, shown_, content); }

  void replace_file() const {
    std::error_code failure;
    if (const fs::file_status earlier = fs::status(file_, failure); fs::exists(earlier))
      fs::permissions(partial_, earlier.permissions(), failure);
    fs::rename(partial_, file_, failure);
    if (failure)
      throw MachineError(fmt::format("{}: writing failed: {}", shown_.string(), failure.message()));
  }

private:
  fs::path shown_;
  fs::path file_;
  fs::path partial_;
};

/// Such as /dev/stdout or a pipe, which renaming would replace or miss.
bool is_stream(const fs::path& file) {
  std::error_code ignored;
  const std::string name = fs::absolute(file, ignored).lexically_normal();
  const bool names_a_descriptor =
      name.starts_with("/dev/std") || name.starts_with("/dev/fd/") || name.starts_with("/proc/");
  return names_a_descriptor || fs::is_other(file, ignored);
}

} // namespace

fs::path followed(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code failure;
  fs::path target = fs::absolute(path, failure);
  for (int link = 0; link < most_links && fs::is_symlink(target, failure); ++link)
    target = target.parent_path() / fs::read_symlink(target, failure);
  const fs::path canonical = fs::weakly_canonical(target, failure);
  return failure ? target : canonical;
}

void write_file(const fs::path& file, const WriteContent& write) {
  if (is_stream(file))
    return write_stream(file, file, write);
  const PartialFile partial(file);
  partial.write(write);
  partial.replace_file();
}

void write_file(const fs::path& file, std::string_view content) {
  write_file(file, [&](std::ostream& out) { out << content; });
}

void write_files(const std::map<fs::path, std::string>& contents) {
  std::list<PartialFile> partials;
  for (const auto& entry : contents)
    partials.emplace_back(entry.first).write([&](std::ostream& out) { out << entry.second; });
  for (const PartialFile& partial : partials)
    partial.replace_file();
}

} // namespace nodetwin

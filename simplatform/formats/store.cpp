#include "simplatform/formats/store.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/model/props.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <sstream>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace nodetwin {

namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> stored_file_names{"platform.xml", "bandwidth.tsv",     "latency.tsv",
                                                            "affinity.tsv", "measurements.json", "topology.xml",
                                                            "kernels.json"};

/// Empty if the file cannot be read.
std::string stored_bytes(const fs::path& file) {
  std::ostringstream bytes;
  if (fs::is_regular_file(file))
    bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

[[noreturn]] void fail_to_store(const fs::path& folder, const std::string& cause) {
  throw MachineError(fmt::format("cannot write {}: {}; it is left as it was", folder.string(), cause));
}

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0)
    close(descriptor);
  if (cause != 0 && cause != EINVAL) // Some file systems cannot flush a folder.
    throw fs::filesystem_error("fsync", std::error_code(cause, std::generic_category()));
}

/// Gives the folder under earlier/ that now holds a copy of the platform in `folder`.
fs::path keep_earlier_platform(const fs::path& folder) {
  std::size_t number = 1;
  while (fs::exists(folder / "earlier" / std::to_string(number)))
    ++number;
  fs::path kept = fs::path("earlier") / std::to_string(number);
  fs::create_directories(folder / kept);
  for (const std::string_view name : stored_file_names)
    if (fs::is_regular_file(folder / name))
      fs::copy_file(folder / name, folder / kept / name);
  return kept;
}

} // namespace

PlatformStore::PlatformStore(const fs::path& folder, const std::function<void()>& on_wait) {
  if (folder.empty())
    throw InputError("the folder's name is empty");
  try {
    folder_ = fs::weakly_canonical(fs::absolute(folder));
    if (!folder_.has_filename())
      folder_ = folder_.parent_path();
    const auto require_ours = [&] {
      if (fs::exists(folder_) && !(fs::is_directory(folder_) && (fs::is_empty(folder_) || holds_platform())))
        throw InputError({folder.string()}, "this is not a platform folder, so it is left alone; "
                                            "name a new or empty folder");
    };
    require_ours();
    fs::create_directories(folder_.parent_path());
    lock(on_wait);
    // What a killed writer left behind.
    if (!fs::exists(folder_) && fs::exists(beside("old")))
      fs::rename(beside("old"), folder_);
    fs::remove_all(beside("old"));
    fs::remove_all(beside("new"));
  } catch (const fs::filesystem_error& failure) {
    unlock();
    if (failure.code() == std::errc::not_a_directory)
      throw InputError({folder.string()}, "part of this path is a file; name a new or empty folder");
    fail_to_store(folder, failure.code().message());
  }
}

PlatformStore::~PlatformStore() {
  unlock();
}

fs::path PlatformStore::beside(std::string_view ending) const {
  return folder_.parent_path() / fmt::format(".{}.nodetwin-{}", folder_.filename().string(), ending);
}

void PlatformStore::lock(const std::function<void()>& on_wait) {
  const fs::path file = beside("lock");
  bool told = !on_wait;
  while (lock_ < 0) {
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
      fail_to_store(folder_, fmt::format("{} in the folder above it", std::strerror(errno)));
    if (!told && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      told = true;
      on_wait();
    }
    if (flock(descriptor, LOCK_EX) != 0) {
      const int cause = errno;
      close(descriptor);
      fail_to_store(folder_, fmt::format("its file system gives no lock ({})", std::strerror(cause)));
    }
    // The holder before us removed the file that it had locked.
    struct stat held {};
    struct stat named {};
    if (fstat(descriptor, &held) == 0 && stat(file.c_str(), &named) == 0 && held.st_ino == named.st_ino)
      lock_ = descriptor;
    else
      close(descriptor);
  }
}

void PlatformStore::unlock() {
  if (lock_ < 0)
    return;
  unlink(beside("lock").c_str());
  close(lock_);
  lock_ = -1;
}

bool PlatformStore::holds_platform() const {
  return (fs::exists(folder_ / "bandwidth.tsv") && fs::exists(folder_ / "latency.tsv")) ||
         stored_bytes(folder_ / "platform.xml").find(prop::format) != std::string::npos;
}

void PlatformStore::save(const Calibration& calibration, Warnings& warnings) {
  write(folder_files(calibration), true, warnings);
}

void PlatformStore::update(const std::map<std::string, std::string>& files, Warnings& warnings) {
  write(files, false, warnings);
}

void PlatformStore::write(const std::map<std::string, std::string>& files, bool whole, Warnings& warnings) {
  const bool changes = std::ranges::any_of(stored_file_names, [&](std::string_view name) {
    const auto file = files.find(std::string(name));
    return file != files.end() ? file->second != stored_bytes(folder_ / name) : whole && fs::exists(folder_ / name);
  });
  if (!changes)
    return;
  const fs::path staged = beside("new");
  std::error_code ignored;
  try {
    fs::path kept;
    if (fs::exists(folder_))
      fs::copy(folder_, staged, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    fs::create_directory(staged);
    if (holds_platform())
      kept = keep_earlier_platform(staged);
    for (const std::string_view name : stored_file_names)
      if (whole || files.contains(std::string(name)))
        fs::remove(staged / name);
    for (const auto& [name, content] : files) {
      std::ofstream out(staged / name, std::ios::binary);
      if (!(out << content).flush())
        throw fs::filesystem_error("write", std::error_code(errno, std::generic_category()));
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staged))
      if (!entry.is_symlink())
        flush_to_disk(entry);
    flush_to_disk(staged);
    swap_in(staged);
    if (!kept.empty())
      warnings.push_back("the earlier platform, with any edits, is kept in " + (folder_ / kept).string());
  } catch (const fs::filesystem_error& failure) {
    fs::remove_all(staged, ignored);
    fail_to_store(folder_, failure.code() == std::errc::device_or_resource_busy
                               ? "it is a mount point, so name a folder inside it"
                               : failure.code().message());
  }
  fs::remove_all(staged, ignored);
  fs::remove_all(beside("old"), ignored);
}

void PlatformStore::swap_in(const fs::path& staged) const {
  if (!holds_platform())
    return fs::rename(staged, folder_);
  if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, folder_.c_str(), RENAME_EXCHANGE) == 0)
    return;
  // NFS cannot exchange two names. After a kill between these two steps, the next writer puts the old one back.
  fs::rename(folder_, beside("old"));
  fs::rename(staged, folder_);
}

void save_calibration(const Calibration& calibration, const fs::path& folder, Warnings& warnings) {
  PlatformStore(folder).save(calibration, warnings);
}

} // namespace nodetwin

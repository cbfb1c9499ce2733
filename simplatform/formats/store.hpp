#pragma once

#include "simplatform/model/calibration.hpp"

#include <functional>
#include <map>

namespace nodetwin {

/// The right to write one platform folder, held against every other process until it is destroyed.
/// Each write is atomic: whatever happens, the folder is the old platform or the new one. The files that a write
/// replaces are kept in the folder's earlier/1, earlier/2..., with a warning that says where.
class PlatformStore {
public:
  /// Calls `on_wait` if another process holds the folder, then waits for it.
  /// Throws an InputError for a folder that has files and is not a platform.
  explicit PlatformStore(const std::filesystem::path& folder, const std::function<void()>& on_wait = {});
  ~PlatformStore();
  PlatformStore(const PlatformStore&) = delete;
  PlatformStore& operator=(const PlatformStore&) = delete;

  bool holds_platform() const;
  /// Replaces the whole platform.
  void save(const Calibration& calibration, Warnings& warnings);
  /// Replaces only these files, given by name and content.
  void update(const std::map<std::string, std::string>& files, Warnings& warnings);

private:
  std::filesystem::path beside(std::string_view ending) const;
  void lock(const std::function<void()>& on_wait);
  void unlock();
  void write(const std::map<std::string, std::string>& files, bool whole, Warnings& warnings);
  void swap_in(const std::filesystem::path& staged) const;

  std::filesystem::path folder_;
  int lock_ = -1;
};

/// Writes a platform folder through a PlatformStore.
void save_calibration(const Calibration& calibration, const std::filesystem::path& folder, Warnings& warnings);

} // namespace nodetwin

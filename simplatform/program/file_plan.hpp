#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nodetwin {

/// The files that a command will read and write.
class FilePlan {
public:
  void reads(const std::vector<std::filesystem::path>& files);
  /// Into a folder that must be there. An empty name stands for a flag that was not given.
  void writes(const std::string& flag, const std::filesystem::path& file);
  /// Into folders that are created as needed.
  void creates(const std::string& flag, const std::vector<std::filesystem::path>& files);

  /// Throws an InputError for an output that cannot be written, or that is an input or another output under any name.
  void require_safe() const;

private:
  struct Output {
    std::string flag;
    std::filesystem::path file;
    bool creates_folders;
  };

  static void require_writable(const Output& output);

  std::vector<std::filesystem::path> inputs_;
  std::vector<Output> outputs_;
};

} // namespace nodetwin

#pragma once

#include "simplatform/base/error.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/model/platform.hpp"

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <functional>
#include <optional>

namespace nodetwin::testing {

namespace fs = std::filesystem;

fs::path source_dir();
fs::path build_dir();

/// The folder named by NODETWIN_TEST_DATA. Without it, says that the test is skipped; CTest then reports the whole
/// file as skipped, so tests that call this stand in files of their own.
std::optional<fs::path> outside_data();

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;

  /// Requires exit code 0.
  Json json() const;
};

/// A folder that is removed with its owner.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Creates the folders on the way, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;
  std::string read(const std::string& name) const { return read_text(path_ / name).content; }
  /// shell(), in this folder.
  Outcome run(const std::string& command) const;

private:
  fs::path path_;
};

/// Runs a bash command line with the built programs first on PATH and an empty user data folder.
Outcome shell(const std::string& command);

/// False, saying that the test is skipped, if the program is not on PATH.
bool has_program(const std::string& name);

bool contains(std::string_view text, std::string_view part);

/// Checks that `action` throws an Error with this code, whose message has all the `parts`.
void check_error(const std::function<void()>& action, ExitCode code, const std::vector<std::string>& parts);
/// The same for a program's exit code and standard error.
void check_failure(const Outcome& outcome, ExitCode code, const std::vector<std::string>& parts);

/// Checks that one of the texts in the list has all the `parts`.
void check_told(const Json& list, const std::vector<std::string>& parts);

/// Round figures for arithmetic by hand: each GPU has links of 1 GB/s and 10 us each way, which cross a Share link.
/// It has no size curves, copy queues or memory limits.
Platform round_platform(std::size_t cores, std::size_t gpus, double share_Bps = 1e12);

} // namespace nodetwin::testing

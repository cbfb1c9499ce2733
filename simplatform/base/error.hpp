#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace nodetwin {

enum class ExitCode { Done = 0, GateFailed = 1, BadInput = 2, NotCalibrated = 3, MachineFailed = 4 };

/// Every failure that nodetwin reports. The message gives the cause and, where there is one, the mend.
class Error : public std::runtime_error {
public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

private:
  ExitCode code_;
};

/// A place in an input. Line 0 stands for the whole file, an empty file name for a value built in memory.
struct Location {
  std::string file;
  std::size_t line = 0;

  /// "file:line: message"
  std::string describe(const std::string& message) const {
    if (file.empty())
      return message;
    return file + (line != 0 ? ":" + std::to_string(line) : "") + ": " + message;
  }
};

class InputError : public Error {
public:
  explicit InputError(const std::string& message) : Error(ExitCode::BadInput, message) {}
  InputError(const Location& where, const std::string& message) : InputError(where.describe(message)) {}
};

/// A platform, a matrix or a kernel model is missing. The message names the command to run on the real machine.
class NotCalibratedError : public Error {
public:
  explicit NotCalibratedError(const std::string& message) : Error(ExitCode::NotCalibrated, message) {}
};

/// A device, a driver or the disk failed.
class MachineError : public Error {
public:
  explicit MachineError(const std::string& message) : Error(ExitCode::MachineFailed, message) {}
};

/// The library never prints: it collects warnings, and the programs show them.
using Warnings = std::vector<std::string>;

} // namespace nodetwin

#pragma once

#include "calibrator/machine/machine.hpp"
#include "calibrator/measure/sampler.hpp"
#include "simplatform/formats/store.hpp"
#include "simplatform/program/command.hpp"

/// What the calibrator's commands have in common.
namespace nodetwin {

class DeviceOptions {
public:
  void declare(Arguments& arguments);
  Machine discover() const;

private:
  DeviceChoice choice_;
};

class FolderOptions {
public:
  void declare(Arguments& arguments);
  std::filesystem::path folder() const;
  std::string name() const;
  /// Says so if it has to wait for another calibrator.
  PlatformStore lock() const;

private:
  std::string folder_;
  std::string name_;
};

/// One line on standard error, if that is a terminal. It is wiped at the end.
class ProgressLine {
public:
  ProgressLine() = default;
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  Progress callback() const;
};

} // namespace nodetwin

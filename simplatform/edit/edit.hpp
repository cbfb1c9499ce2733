#pragma once

#include "simplatform/edit/setting.hpp"
#include "simplatform/model/calibration.hpp"

namespace nodetwin {

/// Divides the durations of matching kernels on matching workers, whatever their source. Both take wildcards.
struct SpeedUp {
  std::string kernel = "*";
  std::string worker = "*";
  double factor = 1;
};

/// Applies the number of GPUs first, then the other settings in order. Throws an InputError for one that matches
/// nothing, and warns of one that cannot have its full effect. Returns those that it leaves to the caller: factors of
/// speed, and the settings of a program.
std::vector<Setting> edit_machine(Platform& platform, KernelModels& kernels, const std::vector<Setting>& settings,
                                  Warnings& warnings);

/// What a factor of speed stands for, among the platform's workers and these kernels, or any if they are not known.
SpeedUp resolve_speed_up(const Setting& setting, const Platform& platform,
                         const std::optional<std::vector<std::string>>& known_kernels);

/// edit_machine() for a machine that is shown or saved: its matrices and its kernel models follow. Throws an InputError
/// for a setting of a program.
void edit_calibration(Calibration& calibration, const std::vector<Setting>& settings, Warnings& warnings);

} // namespace nodetwin

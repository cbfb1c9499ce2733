#pragma once

#include "simplatform/kernels/blas_estimate.hpp"
#include "simplatform/kernels/kernel.hpp"
#include "simplatform/model/kernels.hpp"
#include "simplatform/model/time_range.hpp"

#include <map>

namespace nodetwin {

/// Divides the durations of matching kernels on matching workers, whatever their source. Both take wildcards.
struct SpeedUp {
  enum class Subject : std::uint8_t { Kernels, Scopes, Family };

  std::string kernel = "*";
  std::string worker = "*";
  double factor = 1;
  Subject subject = Subject::Kernels; ///< What `kernel` names.

  /// Never for scopes, which only a trace's player knows.
  bool applies_to(const Kernel& described) const;
};

/// What the settings ask of kernels.
struct KernelOptions {
  std::vector<SpeedUp> speed_ups{};
  bool keeps_recorded_times = false;
  Lean lean = Lean::Likely;
};

/// What a kernel's time rests on.
enum class Grounds : std::uint8_t {
  Given,
  Recorded,  ///< On this model of GPU, or kept because the settings say so.
  Unknown,   ///< Recorded, and kept because too little is known of one of the two GPUs.
  Carried,   ///< Recorded on another GPU.
  Model,     ///< One of the platform's kernel models.
  Estimated, ///< From its operations and bytes.
};

struct KernelTime {
  Grounds grounds = Grounds::Given;
  double seconds = 0;
  std::optional<TimeRange> range{};
  double room = 1;             ///< The part of the device that it takes.
  bool knows_its_work = false; ///< As CarriedTime has it.
  Prediction model{};          ///< What a model gave, before any setting.
  /// Of a call of cuBLAS, as BlasTime has them.
  double launches = 1;
  BlasEvidence evidence = BlasEvidence::None;

  void speed_up(double factor);
};

/// Says how long a kernel takes on a host, and on what grounds. The models and the hosts must outlive it.
class KernelTimer {
public:
  KernelTimer(const KernelModels& models, KernelOptions options);

  /// Nothing if no source knows the kernel.
  std::optional<KernelTime> time(const Kernel& kernel, const Host& host) const;
  /// The product of the settings' factors for it, which time() has applied already.
  double speed_up(const Kernel& kernel, const Host& host) const;
  /// Recorded, Unknown or Carried.
  Grounds grounds_for(const RecordedGpu& recorded, const Host& host) const;

private:
  std::optional<KernelTime> unscaled_time(const Kernel& kernel, const Host& host) const;
  KernelTime recorded_time(const Kernel& kernel, const Host& host) const;
  KernelTime blas_time(const BlasWork& work, const Host& host) const;

  Predictor predictor_;
  KernelOptions options_;
  mutable std::map<std::pair<const Host*, std::uint32_t>, double> speed_ups_; ///< By host and Kernel::number.
  mutable std::map<std::pair<const Host*, BlasWork>, KernelTime> blas_times_;
};

/// The host's, or an H100's if the platform does not give them.
double multiprocessors_of(const Host& host);

} // namespace nodetwin

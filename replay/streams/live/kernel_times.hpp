#pragma once

#include "replay/run/scenario.hpp"
#include "replay/streams/trace/ranks.hpp"
#include <map>

namespace nodetwin {

/// `--kernel NAME=TIME[/block]`
struct GivenKernel {
  std::string pattern{};
  double seconds = 0;
  bool is_per_block = false;
};

GivenKernel parse_given_kernel(const std::string& text, const Location& where);

/// How long a live program's kernels take: as given, else as recorded, else by the platform's models.
class KernelTimes {
public:
  /// `recorded` may be null. The models must outlive this object.
  KernelTimes(std::vector<GivenKernel> given, const Job* recorded, const KernelModels& models);

  /// `name` has no parameters. Returns the kernel's number.
  std::uint32_t add(const std::string& name);
  /// Of its next launch; nothing if no source knows the kernel.
  std::optional<double> next_seconds(std::uint32_t kernel, std::uint64_t blocks, const Host& device);

  /// Its times come from a trace, and not from the user.
  bool is_recorded(std::uint32_t id) const {
    return is_from_hardware_ && kernels_[id].given == nullptr && kernels_[id].grids != nullptr;
  }
  void add_warnings(Warnings& warnings) const;

private:
  /// The launches of one kernel with one grid, which come back in their recorded order.
  struct Launches {
    std::vector<double> seconds{};
    std::size_t next = 0;
    double median_s = 0;
  };
  using Grids = std::map<std::uint64_t, Launches>;
  struct Kernel {
    std::string name{};
    const GivenKernel* given = nullptr;
    Grids* grids = nullptr;
  };

  double from_recording(const Kernel& kernel, std::uint64_t blocks, const Host& device);

  std::vector<GivenKernel> given_;
  std::vector<bool> is_used_; ///< By given kernel.
  std::map<std::string, Grids> recorded_;
  bool is_from_hardware_ = false;
  std::string recorded_model_;
  std::string other_model_; ///< The platform's GPU, if the recording is of another.
  Predictor predictor_;
  std::vector<Kernel> kernels_;
  std::size_t extrapolated_ = 0;
};

} // namespace nodetwin

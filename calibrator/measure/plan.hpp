#pragma once

#include "simplatform/model/measurements.hpp"

#include <set>

/// Which copies to time on a machine. Pure functions of its description.
namespace nodetwin {

enum class Effort : std::uint8_t { Quick, Default, Full };

std::string_view to_string(Effort effort);

struct PlanDevice {
  MeasuredNode node{};
  std::string family{};
  bool has_write_combined = false;
  std::set<std::string> peers{}; ///< The devices that it copies into without RAM.
};

struct PlanInput {
  Effort effort = Effort::Default;
  std::uint64_t largest = 0; ///< No copy is larger. A power of two.
  std::vector<std::string> rams{};
  std::vector<PlanDevice> devices{};
};

/// For the fit.
std::vector<Experiment> plan_experiments(const PlanInput& input);

/// For validation: none of them is among the experiments.
std::vector<Experiment> plan_trials(const PlanInput& input);

/// Names its copies, such as "RAM>CUDA0 32 MiB pageable".
Experiment lone_copy(const Copy& copy);

/// Gives each copy a stream of its own.
Experiment together(std::string name, std::vector<Copy> copies);

} // namespace nodetwin

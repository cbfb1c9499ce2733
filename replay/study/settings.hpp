#pragma once

#include "replay/study/scenario.hpp"

/// `--set KEY=VALUE`: changes to a scenario for one run.
namespace nodetwin {

struct Setting {
  enum class Figure : std::uint8_t { Bandwidth, Latency, Memory, Speed, FirstCall, Overhead, Gpus };

  std::string text{};
  Figure figure = Figure::Bandwidth;
  std::string pattern{}; ///< The links, nodes, kernels, workers or overheads that it changes.
  bool is_factor = false;
  double value = 0;

  double applied_to(double old) const { return is_factor ? old * value : value; }
  Location where() const { return {"--set " + text}; }
};

/// Throws an InputError for an unknown key or an impossible value.
Setting parse_setting(const std::string& text);

/// Applies the number of GPUs first, then the other settings in order. Throws an InputError for one that matches
/// nothing, and warns of one that cannot have its full effect.
void apply_settings(Scenario& scenario, const Workload& workload, const std::vector<std::string>& settings,
                    Warnings& warnings);

/// The pattern that matches this name alone.
std::string literal_pattern(std::string_view name);

/// The keys and values, for --help.
std::string settings_help();

} // namespace nodetwin

#pragma once

#include "simplatform/base/error.hpp"

#include <cstdint>
#include <string_view>

namespace nodetwin {

/// `--set KEY=VALUE`: a change to the machine, or to how a program uses it.
struct Setting {
  enum class Figure : std::uint8_t {
    Bandwidth,
    Latency,
    Duplex,
    Memory,
    Speed,
    FirstCall,
    Overhead,
    Gpus,
    // These change the program, not the machine.
    Buffers,
    Pageable,
    Graphs,
    Profiler,
    Ranks,
  };

  std::string text{};
  Figure figure = Figure::Bandwidth;
  std::string pattern{}; ///< The links, nodes, kernels, workers or overheads that it changes.
  bool is_factor = false;
  double value = 0; ///< For a choice among words, its place: a MemoryKind; 1 for "on" and for "warm".

  /// Multiplies the figure of what `pattern` matches.
  static Setting scaled(Figure figure, const std::string& pattern, double factor);
  /// For a key without a pattern, such as buffers.
  static Setting chosen(Figure figure, std::size_t value);

  double applied_to(double old) const { return is_factor ? old * value : value; }
  Location where() const { return {"--set " + text}; }
  /// Throws an InputError that lists the `names` that it could have matched.
  [[noreturn]] void matches_nothing(std::string_view what, const std::vector<std::string>& names) const;
};

/// Throws an InputError for an unknown key or an impossible value.
Setting parse_setting(const std::string& text);
/// As the user would write them.
std::vector<std::string> texts_of(const std::vector<Setting>& settings);

/// The pattern that matches this name alone.
std::string literal_pattern(std::string_view name);
/// "cuda0" is CUDA0, and a kind such as "CUDA" stands for all its hosts.
std::string host_pattern(const std::string& pattern);

/// The keys and values, for --help.
std::string settings_help();

} // namespace nodetwin

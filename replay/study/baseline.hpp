#pragma once

#include "replay/run/summary.hpp"
#include "simplatform/base/text.hpp"

#include <set>

/// The gate: a run against the stored output of an earlier `replay --json`.

namespace nodetwin {

/// The version of `replay --json` that this release writes. Later releases open all earlier ones.
inline constexpr std::uint64_t baseline_format = 1;

struct Baseline {
  std::string file{};
  std::string version{};
  Summary summary{};
  std::set<std::string, std::less<>> keys{}; ///< Those that the file has: only they are compared.
};

/// Only `makespan_s` is required. Throws InputError.
Baseline read_baseline(Text text);

} // namespace nodetwin

#pragma once

#include "replay/study/baseline.hpp"
#include "replay/study/explain.hpp"
#include "replay/study/repeats.hpp"

/// What `nodetwin replay` prints. Its cost does not depend on the number of tasks.
namespace nodetwin {

/// What was asked for beside the run itself.
struct Findings {
  std::optional<Repeats> repeats{};
  std::optional<Explanation> explanation{};
  std::optional<Verdict> verdict{};
};

std::string summary_text(const FinishedRun& run, const Findings& findings);
std::string verdict_text(const Verdict& verdict);

/// Also the format of a baseline.
Json summary_json(const FinishedRun& run, const Findings& findings);

} // namespace nodetwin

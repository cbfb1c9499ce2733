#pragma once

#include "replay/streams/runtime/stream_runtime.hpp"

namespace nodetwin {

/// The texts that a client's StepNames number. Each starts with the empty one.
struct StepTexts {
  const Names& names; ///< Both labels and operators.
  const Names& tags;
};

/// The Run of a runtime that has nothing left to do. The host takes `tail_s` after the last step.
Run result_of(const StreamRuntime& runtime, const Scenario& scenario, const StepTexts& texts, double tail_s);

} // namespace nodetwin

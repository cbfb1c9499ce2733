#include "replay/run/run.hpp"

#include "replay/run/digest.hpp"
#include "simplatform/sheets/compose.hpp"

namespace nodetwin {

void describe_inputs(const Scenario& scenario, Summary& summary) {
  summary.platform = scenario.platform.name;
  summary.platform_digest = platform_digest(scenario.platform, scenario.kernels);
  summary.settings = texts_of(scenario.settings);
  summary.seed = scenario.options.seed;
  const Warnings composed = composed_warnings(scenario.platform);
  summary.warnings.insert(summary.warnings.begin(), composed.begin(), composed.end());
}

} // namespace nodetwin

#include "replay/run/run.hpp"

#include "replay/run/digest.hpp"

namespace nodetwin {

void describe_inputs(const Scenario& scenario, Summary& summary) {
  summary.platform = scenario.platform.name;
  summary.platform_digest = platform_digest(scenario.platform, scenario.kernels);
  summary.settings = texts_of(scenario.settings);
  summary.seed = scenario.options.seed;
}

} // namespace nodetwin

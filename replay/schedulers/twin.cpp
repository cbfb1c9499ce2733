#include "replay/schedulers/policies.hpp"

namespace nodetwin {

std::unique_ptr<Scheduler> make_twin(Machine& machine) {
  return make_dmdas(machine);
}

} // namespace nodetwin

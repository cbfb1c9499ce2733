#include "simplatform/simplatform.hpp"

#include "simplatform/base/jobs.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/engine/copy_list.hpp"
#include "simplatform/formats/folder.hpp"
#include "simplatform/guest/guest.hpp"
#include "simplatform/library/state.hpp"
#include "simplatform/model/paths.hpp"

#include <algorithm>

namespace nodetwin {

Machine::State::State(const std::string& platform)
    : calibration(load_calibration(platform, warnings)), paths(calibration.platform) {}

double Machine::State::figure(const Matrix& matrix, const std::string& src, const std::string& dst) const {
  const NodeId from = paths.node(src);
  const NodeId to = paths.node(dst);
  const std::optional<double>& cell = matrix.at(paths.local_of(from), paths.local_of(to));
  if (!cell || paths.machine_of(from) != paths.machine_of(to))
    throw InputError("the platform's matrices have no figure from " + quote(src) + " to " + quote(dst));
  return *cell;
}

const Affinity& Machine::State::affinity(const std::string& device) const {
  const auto row = std::ranges::find(calibration.affinity, canonical_host_name(device), &Affinity::device);
  if (row == calibration.affinity.end())
    throw InputError("the platform has no affinity for " + quote(device));
  return *row;
}

Machine::Machine(const std::string& platform) : state_(std::make_shared<const State>(platform)) {}

const Warnings& Machine::warnings() const {
  return state_->warnings;
}

const std::vector<std::string>& Machine::nodes() const {
  return state_->paths.nodes();
}

double Machine::bandwidth_Bps(const std::string& src, const std::string& dst) const {
  return state_->figure(state_->calibration.matrices.bandwidth_Bps, src, dst);
}

double Machine::latency_s(const std::string& src, const std::string& dst) const {
  return state_->figure(state_->calibration.matrices.latency_s, src, dst);
}

const std::vector<std::string>& Machine::nearest_ram(const std::string& device) const {
  return state_->affinity(device).ram_nodes;
}

const std::vector<std::string>& Machine::nearest_cores(const std::string& device) const {
  return state_->affinity(device).cores;
}

double Machine::predict(const TransferRequest& transfer, const std::string& memory) const {
  const Paths& paths = state_->paths;
  return paths.seconds(paths.node(transfer.src), paths.node(transfer.dst), transfer.bytes, parse_memory_kind(memory));
}

std::vector<TransferResult> Machine::simulate(const std::vector<TransferRequest>& transfers,
                                              const std::string& memory) const {
  std::vector<Copy> copies;
  copies.reserve(transfers.size());
  for (const auto& [src, dst, bytes] : transfers)
    copies.push_back({src, dst, bytes, parse_memory_kind(memory)});
  // In a child process, so that this one can still start a SimGrid engine of its own.
  const Json ends = run_isolated([&] {
    Json times = Json::array();
    for (const auto& [start_s, end_s] : simulate_independent_copies(state_->calibration.platform, copies))
      times.push_back({start_s, end_s});
    return times;
  });
  std::vector<TransferResult> results;
  results.reserve(ends.size());
  for (const Json& times : ends)
    results.push_back({times[0].get<double>(), times[1].get<double>()});
  return results;
}

void Machine::load_into(const simgrid::s4u::Engine& engine, const std::string& memory) const {
  load_as_guest(engine, state_->calibration.platform, parse_memory_kind(memory));
}

} // namespace nodetwin

#include "replay/streams/trace/program.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

/// A recorded duration includes the time that a kernel was short of room. Taking that out, by the rule that the runtime
/// follows, gives the recorded times again wherever kernels overlap as they did.

namespace nodetwin {

namespace {

/// Takes one device's kernels by start.
void take_out_waits_for_room(std::vector<ProgramOp>& ops, const std::vector<OpIndex>& kernels) {
  constexpr std::size_t most_at_once = 256;
  std::vector<RunningKernel> running;
  double now_s = 0;
  const auto advance_to = [&](double time_s) {
    share_room(running);
    for (const RunningKernel& kernel : running)
      ops[kernel.id].seconds -= (1 - kernel.pace) * (time_s - now_s);
    now_s = time_s;
  };
  const auto end_those_before = [&](double time_s) {
    while (!running.empty()) {
      const auto first =
          std::ranges::min_element(running, {}, [&](const RunningKernel& kernel) { return ops[kernel.id].end_s; });
      ProgramOp& ended = ops[first->id];
      if (ended.end_s > time_s)
        return;
      advance_to(ended.end_s);
      ended.seconds = std::max(ended.seconds, 0.0);
      running.erase(first);
    }
  };
  for (const OpIndex index : kernels) {
    ProgramOp& op = ops[index];
    end_those_before(op.start_s);
    advance_to(op.start_s);
    // The trace knows better than the rule: a kernel that passed older ones had room beside them.
    double room_of_outlasting = 0;
    for (const RunningKernel& kernel : running)
      room_of_outlasting += ops[kernel.id].end_s > op.end_s ? kernel.room : 0;
    if (room_of_outlasting + op.room > 1 || running.size() >= most_at_once)
      op.room = static_cast<float>(running.size() >= most_at_once ? 0 : std::max(0.0, 1 - room_of_outlasting));
    if (op.room > 0)
      running.push_back({index, op.room});
  }
  end_those_before(HUGE_VAL);
}

} // namespace

void time_kernels(Program& program) {
  std::vector<std::vector<OpIndex>> by_device(program.devices.size());
  for (OpIndex index = 0; index < program.ops.size(); ++index) {
    ProgramOp& op = program.ops[index];
    // A kernel can start before the one ahead of it on its stream has ended; only the rest of it then takes time.
    if (op.previous != no_index && program.ops[op.previous].end_s > op.start_s) {
      op.start_s = std::min(op.end_s, program.ops[op.previous].end_s);
      op.seconds = op.end_s - op.start_s;
      op.gap_s = 0;
    }
    if (op.kind == StepKind::Kernel)
      by_device[program.streams[op.stream].device].push_back(index);
  }
  for (std::vector<OpIndex>& kernels : by_device) {
    std::ranges::stable_sort(kernels, {}, [&](OpIndex index) { return program.ops[index].start_s; });
    take_out_waits_for_room(program.ops, kernels);
  }
}

} // namespace nodetwin

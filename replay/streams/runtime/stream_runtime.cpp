#include "replay/streams/runtime/stream_runtime.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace nodetwin {

StreamRuntime::StreamRuntime(const Platform& platform, Returned returned, const EngineChoice& engine)
    : engine_(platform, engine), traffic_(engine_.paths()), collectives_(platform, engine_, traffic_),
      returned_(std::move(returned)),
      meetings_(engine_, collectives_, steps_, [this](std::uint32_t slot) { end(slot); }) {}

std::uint32_t StreamRuntime::add_device(NodeId node, const CallCosts& costs) {
  if (paths().machine_of(node) > 0)
    collectives_.use_every_machine();
  const auto started = [this](std::uint32_t slot) { steps_[pending_[slot].step].start_s = engine_.now(); };
  const auto most_kernels = static_cast<std::size_t>(std::clamp(costs.concurrent_kernels, 1.0, 1024.0));
  devices_.push_back(
      {node, costs, DeviceRoom(engine_, most_kernels, started, [this](std::uint32_t slot) { end(slot); })});
  return static_cast<std::uint32_t>(devices_.size() - 1);
}

StreamId StreamRuntime::add_stream(std::uint32_t device, StreamKind kind, std::string name) {
  const auto id = static_cast<StreamId>(streams_.size());
  streams_.push_back({device, kind, std::move(name)});
  if (kind == StreamKind::Legacy)
    devices_[device].legacy = id;
  return id;
}

ThreadId StreamRuntime::add_thread(std::string name) {
  thread_names_.push_back(std::move(name));
  last_calls_.push_back(no_step);
  return static_cast<ThreadId>(last_calls_.size() - 1);
}

std::uint32_t StreamRuntime::add_collective(PlacedCollective collective, std::size_t participants) {
  return meetings_.add(std::move(collective), participants);
}

/// A long list loses its idle streams, so that a program's thousands of old streams cost nothing. The last to have
/// ended stays, because a wait may still have to wake from it.
void StreamRuntime::add_listed_tails(std::vector<StreamId>& listed, std::vector<StepId>& steps) const {
  constexpr std::size_t few_streams = 32;
  if (listed.size() > few_streams) {
    const auto ended_s = [&](StreamId stream) {
      const Step& tail = steps_[streams_[stream].tail];
      return tail.has_ended ? tail.end_s : -1;
    };
    const StreamId latest = std::ranges::max(listed, {}, ended_s);
    std::erase_if(listed, [&](StreamId stream) { return stream != latest && ended_s(stream) >= 0; });
  }
  for (const StreamId stream : listed)
    steps.push_back(streams_[stream].tail);
}

void StreamRuntime::add_tails(StreamId id, std::vector<StepId>& steps) {
  const Stream& stream = streams_[id];
  Device& device = devices_[stream.device];
  steps.push_back(stream.tail);
  if (device.fence != no_step)
    steps.push_back(device.fence);
  if (stream.kind == StreamKind::Legacy)
    add_listed_tails(device.unjoined_streams, steps);
}

void StreamRuntime::add_device_tails(std::uint32_t device, std::vector<StepId>& steps) {
  add_listed_tails(devices_[device].busy_streams, steps);
  if (devices_[device].fence != no_step)
    steps.push_back(devices_[device].fence);
}

void StreamRuntime::extend_stream(const Work& work, StepId id) {
  Stream& stream = streams_[work.stream];
  Device& device = devices_[stream.device];
  const auto list_in = [&](std::vector<StreamId>& listed) {
    const auto place = std::ranges::lower_bound(listed, work.stream);
    if (place == listed.end() || *place != work.stream)
      listed.insert(place, work.stream);
  };
  stream.tail = id;
  list_in(device.busy_streams);
  if (stream.kind == StreamKind::Blocking)
    list_in(device.unjoined_streams);
  if (stream.kind == StreamKind::Legacy)
    device.unjoined_streams.clear();
  for (const std::uint32_t fenced : work.fenced_devices)
    devices_[fenced].fence = id;
}

std::uint32_t StreamRuntime::add_step(StepKind kind, std::uint32_t place, const StepNames& names) {
  if (steps_.size() >= 2 * limits::tasks)
    throw InputError(fmt::format("the program is past the limit of {} calls and pieces of work", 2 * limits::tasks));
  const double now_s = engine_.now();
  steps_.push_back({.kind = kind, .place = place, .names = names, .ready_s = now_s, .start_s = now_s, .end_s = now_s});
  // The list of dependents keeps its memory from one step to the next.
  const std::uint32_t slot = pending_.reuse();
  Pending& pending = pending_[slot];
  pending.step = static_cast<StepId>(steps_.size() - 1);
  pending.unmet = 1;
  pending.dependents.clear();
  return slots_.emplace_back(slot);
}

void StreamRuntime::note_cause(Step& step, StepId ended) const {
  if (step.cause == no_step || steps_[ended].end_s >= steps_[step.cause].end_s)
    step.cause = ended;
}

void StreamRuntime::wait_for(std::uint32_t waiter, StepId step) {
  if (step == no_step)
    return;
  if (steps_[step].has_ended)
    return note_cause(steps_[pending_[waiter].step], step);
  ++pending_[waiter].unmet;
  pending_[slots_[step]].dependents.push_back(waiter);
}

StepId StreamRuntime::perform(ThreadId thread, const Call& call) {
  const std::uint32_t slot = add_step(StepKind::Call, thread, call.names);
  const StepId id = pending_[slot].step;
  pending_[slot].call = std::exchange(last_calls_[thread], id);
  if (call.follows != no_step &&
      (pending_[slot].call == no_step || steps_[call.follows].end_s > steps_[pending_[slot].call].end_s))
    pending_[slot].call = call.follows;
  steps_[id].previous = pending_[slot].call;
  steps_[id].unexplained_s = static_cast<float>(call.unexplained_s);
  pending_[slot].earliest_s = engine_.now() + call.cost_s;
  pending_[slot].delay_s = call.wake_s.value_or(devices_.empty() ? 0 : devices_[call.device].costs.wake_latency_s);
  for (const StepId step : call.waits)
    wait_for(slot, step);
  for (const Work& work : call.works)
    enqueue(work, call, slot);
  if (!call.is_held)
    release(slot);
  return id;
}

void StreamRuntime::let_go(StepId call, StepId cause) {
  wait_for(slots_[call], cause);
  release(slots_[call]);
}

void StreamRuntime::note_wait(StepId call, StepId work) {
  steps_[call].cause = work;
  steps_[call].waited = true;
}

StepId StreamRuntime::begin_message(const StepNames& names, NodeId src, NodeId dst, std::uint64_t bytes, StepId cause) {
  const StepId id = pending_[add_step(StepKind::Message, 0, names)].step;
  Step& step = steps_[id];
  step.cause = cause;
  step.bytes = bytes;
  step.src = src;
  step.dst = dst;
  return id;
}

void StreamRuntime::end_message(StepId message, const CopyTimes& times) {
  Step& step = steps_[message];
  step.has_ended = true;
  step.start_s = times.start_s;
  step.end_s = times.end_s;
  // One without a name only stands for a meeting.
  if (step.names.label != 0)
    for (const PathId hop : paths().hops(step.src, step.dst))
      traffic_.add(hop, {step.src, step.dst, step.bytes}, times);
  pending_.give_back(slots_[message]);
}

bool StreamRuntime::holds_thread(const Work& copy, const Call& call) const {
  const bool from_ram = !is_device(paths().kind(copy.src));
  const bool to_ram = !is_device(paths().kind(copy.dst));
  if (!from_ram && !to_ram)
    return false;
  if (!is_pageable(copy.memory))
    return call.is_synchronous || (from_ram && to_ram);
  // A small upload travels inside the command itself.
  constexpr std::uint64_t inline_bytes = 64 * KiB;
  return to_ram || call.is_synchronous || call.holds_thread.value_or(copy.bytes > inline_bytes);
}

/// Work starts no sooner than the work ahead of it in its channel.
void StreamRuntime::add_channel_waits(const Work& work, StepId id) {
  Stream& stream = streams_[work.stream];
  Device& device = devices_[stream.device];
  if (work.loads_code)
    for (Channel& channel : device.channels) {
      add_device_tails(stream.device, channel.awaited);
      channel.last = no_step;
    }
  if (!stream.channel)
    stream.channel = device.channels_dealt++;
  Channel& channel = device.channels[*stream.channel % device.channels.size()];
  const std::size_t own_count = tails_.size();
  const auto is_implied = [&](StepId step) {
    return std::ranges::any_of(std::span(tails_).first(own_count), [&](StepId own) {
      return own != no_step && own >= step && steps_[own].place == steps_[step].place;
    });
  };
  const auto is_over = [&](StepId step) { return step == no_step || steps_[step].has_ended; };
  if (channel.last != no_step && is_implied(channel.last))
    channel.awaited.clear();
  tails_.insert(tails_.end(), channel.awaited.begin(), channel.awaited.end());
  std::erase_if(channel.awaited, [&](StepId step) { return is_over(step) || is_implied(step); });
  for (const StepId own : std::span(tails_).first(own_count))
    if (!is_over(own))
      channel.awaited.push_back(own);
  channel.last = id;
}

void StreamRuntime::enqueue(const Work& work, const Call& call, std::uint32_t call_slot) {
  const std::uint32_t slot = add_step(work.kind, work.stream, work.names);
  const StepId id = pending_[slot].step;
  Stream& stream = streams_[work.stream];
  const CallCosts& costs = devices_[stream.device].costs;
  Step& step = steps_[id];
  step.bytes = work.bytes;
  step.src = work.src;
  step.dst = work.dst;
  step.unexplained_s = static_cast<float>(work.unexplained_s);

  Pending& pending = pending_[slot];
  pending.work = work;
  pending.call = pending_[call_slot].step;
  pending.is_synchronous = call.is_synchronous;
  // The platform's time for a copy runs from the start of the call to the end of the wait for it.
  const bool is_on_the_engine = work.kind == StepKind::Copy && !work.seconds;
  const double flight_s = std::max(0.0, costs.launch_latency_s - costs.launch_call_s);
  pending.earliest_s = is_on_the_engine ? engine_.now() : pending_[call_slot].earliest_s - work.lead_s + flight_s;
  const double usual_gap_s = call.is_graph ? costs.graph_gap_s : costs.kernel_gap_s;
  pending.delay_s = work.gap_s.value_or(is_on_the_engine || work.kind == StepKind::Marker ? 0 : usual_gap_s);

  tails_.assign(work.after.begin(), work.after.end());
  add_tails(work.stream, tails_);
  // A Blocking stream's work waits for the Legacy stream, but a synchronisation with it does not.
  if (const std::optional<StreamId> legacy = devices_[stream.device].legacy;
      legacy && stream.kind == StreamKind::Blocking)
    tails_.push_back(streams_[*legacy].tail);
  for (const std::uint32_t device : work.fenced_devices)
    add_device_tails(device, tails_);
  if (work.shares_a_channel)
    add_channel_waits(work, id);
  for (const StepId before : tails_)
    wait_for(slot, before);
  extend_stream(work, id);

  if (work.kind == StepKind::Copy && !call.is_graph && holds_thread(work, call))
    wait_for(call_slot, id);
  if (work.kind != StepKind::Marker && (!call.is_graph || &work == &call.works.back()))
    stream.launches.push_back(id);
  if (static_cast<double>(stream.launches.size()) > costs.queue_depth) {
    if (!steps_[stream.launches.front()].has_ended)
      wait_for(call_slot, stream.launches.front());
    stream.launches.pop_front();
  }
  release(slot);
}

/// A chain of markers is followed in a loop, not by recursion.
void StreamRuntime::release(std::uint32_t slot) {
  if (--pending_[slot].unmet > 0)
    return;
  ready_.push_back(slot);
  if (std::exchange(is_releasing_, true))
    return;
  for (std::size_t next = 0; next < ready_.size(); ++next) // NOLINT(modernize-loop-convert): it grows.
    make_ready(ready_[next]);
  ready_.clear();
  is_releasing_ = false;
}

void StreamRuntime::make_ready(std::uint32_t slot) {
  const Pending& pending = pending_[slot];
  Step& step = steps_[pending.step];
  const Step* cause = step.cause == no_step ? nullptr : &steps_[step.cause];
  const bool follows_a_copy = cause != nullptr && cause->kind == StepKind::Copy && cause->src != cause->dst;
  const double delay_s = step.kind == StepKind::Call && follows_a_copy ? 0 : pending.delay_s;
  const bool is_held = cause != nullptr && cause->end_s + delay_s > pending.earliest_s &&
                       (step.kind != StepKind::Call || cause->end_s > step.start_s);
  const double time_s =
      std::max(engine_.now(), is_held ? cause->end_s + delay_s : pending.earliest_s) + step.unexplained_s;
  if (!is_held)
    step.cause = pending.call;

  if (step.kind == StepKind::Call) {
    step.waited = is_held;
    step.has_ended = true;
    step.end_s = time_s;
    pending_.give_back(slot);
    return returned_(step.place, time_s);
  }
  step.ready_s = step.start_s = time_s;
  if (time_s > engine_.now())
    engine_.at(time_s, [this, slot] { begin(slot); });
  else
    begin(slot);
}

void StreamRuntime::begin(std::uint32_t slot) {
  const Work& work = pending_[slot].work;
  switch (work.kind) {
  case StepKind::Copy:
    return begin_copy(slot);
  case StepKind::Collective:
    hold_room(work, work.held_room);
    return meetings_.join(slot, pending_[slot].step, work);
  case StepKind::Marker:
    return end(slot);
  case StepKind::Gate:
    return watcher_(pending_[slot].step);
  default:
    devices_[streams_[work.stream].device].room.add({slot, work.room, work.seconds.value_or(0)});
  }
}

void StreamRuntime::hold_room(const Work& work, double room) {
  if (room != 0)
    devices_[streams_[work.stream].device].room.hold(room);
}

void StreamRuntime::open_gate(StepId gate, double after_s) {
  engine_.at(engine_.now() + after_s, [this, gate] { end(slots_[gate]); });
}

void StreamRuntime::begin_copy(std::uint32_t slot) {
  const Pending& pending = pending_[slot];
  const Work& work = pending.work;
  CopyRequest request{work.src, work.dst, work.bytes, work.memory, steps_[pending.call].start_s, work.stream};
  request.extra_s = work.extra_s;
  const auto done = [this, slot](const CopyTimes& times) {
    const Work& ended = pending_[slot].work;
    steps_[pending_[slot].step].start_s = times.start_s;
    for (const PathId hop : paths().hops(ended.src, ended.dst))
      traffic_.add(hop, {ended.src, ended.dst, ended.bytes, ended.memory}, times);
    end(slot);
  };
  if (work.seconds) {
    double start_s = engine_.now();
    if (work.src == work.dst && is_device(paths().kind(work.src))) {
      double& end_s = devices_[streams_[work.stream].device].inner_copies_end_s;
      start_s = std::max(start_s, end_s);
      end_s = start_s + *work.seconds;
    }
    engine_.at(start_s + *work.seconds, [this, done, start_s] { done({start_s, engine_.now()}); });
    return;
  }
  if (is_pageable(work.memory) && !is_device(paths().kind(work.src)) && !pending.is_synchronous)
    request.staging_s = engine_.now() - *request.issued_s;
  StepId cause = steps_[pending.step].cause;
  while (steps_[cause].kind == StepKind::Marker || steps_[cause].kind == StepKind::Gate)
    cause = steps_[cause].cause;
  const Step& before = steps_[cause];
  const bool continues_the_path = before.kind == StepKind::Copy && before.src == work.src && before.dst == work.dst;
  request.handed_over = before.kind != StepKind::Call && !continues_the_path;
  engine_.copy(request, done);
}

void StreamRuntime::end(std::uint32_t slot) {
  const StepId id = pending_[slot].step;
  steps_[id].has_ended = true;
  steps_[id].end_s = engine_.now();
  hold_room(pending_[slot].work, -pending_[slot].work.held_room);
  if (pending_[slot].work.is_watched)
    watcher_(id);
  for (std::size_t next = 0; next < pending_[slot].dependents.size();
       ++next) { // NOLINT(modernize-loop-convert): pending_ may move.
    const std::uint32_t waiter = pending_[slot].dependents[next];
    note_cause(steps_[pending_[waiter].step], id);
    release(waiter);
  }
  pending_.give_back(slot);
}

} // namespace nodetwin

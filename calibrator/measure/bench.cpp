#include "calibrator/measure/bench.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <tuple>

namespace nodetwin {

namespace {

/// At each end of a copy.
constexpr std::uint64_t checked_bytes = 4 * KiB;

} // namespace

void Binding::move_to(const std::string& ram) {
  if (ram != ram_)
    refused_ |= !machine_.system().bind(machine_.ram_index(ram));
  ram_ = ram;
}

Place Bench::Arena::take(Role role, std::uint64_t bytes) {
  const auto side = static_cast<std::size_t>(role);
  std::uint64_t& cursor = cursors.at(side);
  if (cursor + bytes > half)
    cursor = 0;
  const Place place = Place::in(buffer, side * half + cursor);
  cursor += arena_bytes(bytes);
  return place;
}

Bench::Bench(Machine& machine, const std::vector<Experiment>& experiments) : machine_(machine), binding_(machine) {
  for (const auto& [key, need] : plan_arenas(machine, experiments))
    arenas_[key] = {need.half, allocate(key, need)};
}

Buffer Bench::allocate(const ArenaKey& key, const ArenaNeed& need) {
  const bool on_device = is_device(host_kind(key.node));
  binding_.move_to(on_device ? need.device->node.near : key.node);
  if (on_device)
    return need.device->allocate(2 * need.half);
  if (key.kind == MemoryKind::Pageable)
    return machine_.system().allocate(2 * need.half);
  return need.device->allocate_host(2 * need.half, key.kind);
}

Warnings Bench::placement_problems() const {
  const std::vector<MeasuredNode>& rams = machine_.layout().rams;
  if (rams.size() == 1)
    return {};
  if (binding_.was_refused())
    return {"the system refused to bind memory to a NUMA node, so the RAM nodes' figures are not their own; in a "
            "container, allow it with --cap-add SYS_NICE"};
  Warnings problems;
  for (const auto& [key, arena] : arenas_) {
    if (arena.buffer.on_device)
      continue;
    std::vector<std::string> holders;
    for (const std::size_t ram : machine_.system().rams_holding(arena.buffer))
      holders.push_back(rams.at(ram).name);
    if (holders.empty() || holders == std::vector{key.node})
      continue;
    std::vector<std::string> users;
    for (const auto& device : machine_.devices())
      if (device->family == key.family)
        users.push_back(device->node.name);
    problems.push_back(fmt::format(
        "{0} memory meant for {1} was put on {2}, so its copies{3}{4} were not measured from {1}", to_string(key.kind),
        key.node, fmt::join(holders, " and "), users.empty() ? "" : " with ", fmt::join(users, ", ")));
  }
  return problems;
}

const std::string& Bench::home(const Copy& copy) const {
  const Device* source = machine_.device(copy.src);
  return machine_.device(copy.dst) == nullptr ? copy.dst : source == nullptr ? copy.src : source->node.near;
}

Place Bench::memory(const Copy& copy, Role role) {
  ArenaKey key = arena_of(machine_, copy, role);
  key.stream = 0;
  const Arena& arena = arenas_.at(key);
  return Place::in(arena.buffer, role == Role::Source ? 0 : arena.half);
}

Stream& Bench::stream(const std::string& node, std::size_t number) {
  std::vector<std::unique_ptr<Stream>>& streams = streams_[node];
  Device* device = machine_.device(node);
  while (streams.size() <= number)
    streams.push_back(device != nullptr ? device->open_stream() : machine_.system().open_stream());
  return *streams[number];
}

void Bench::verify(const std::vector<Experiment>& experiments) {
  std::map<std::tuple<std::string, std::string, MemoryKind>, Copy> largest;
  for (const Experiment& experiment : experiments)
    for (const Copy& copy : real_copies(machine_, experiment))
      if (Copy& known = largest[{copy.src, copy.dst, copy.memory}]; copy.bytes > known.bytes)
        known = copy;
  for (const auto& [path, copy] : largest)
    if (copy.bytes > 0)
      verify(copy);
}

void Bench::verify(const Copy& copy) {
  const auto move = [&](const std::string& node, Place dst, Place src, std::uint64_t bytes) {
    Stream& mover = stream(node, 0);
    mover.copy(dst, src, bytes);
    mover.wait();
  };
  const std::uint64_t bytes = std::min(copy.bytes, checked_bytes);
  const Place source = memory(copy, Role::Source);
  const Place target = memory(copy, Role::Target);
  std::vector<std::uint8_t> sent(bytes);
  std::vector<std::uint8_t> received(bytes);
  std::ranges::generate(
      sent, [random = std::minstd_rand(copy.bytes)]() mutable { return static_cast<std::uint8_t>(random()); });
  for (const std::uint64_t offset : {std::uint64_t{0}, copy.bytes - bytes}) {
    std::ranges::transform(sent, received.begin(), [](std::uint8_t byte) { return static_cast<std::uint8_t>(~byte); });
    move(copy.src, source + offset, {sent.data()}, bytes);
    move(copy.dst, target + offset, {received.data()}, bytes);
    move(driver_of(machine_, copy), target, source, copy.bytes);
    move(copy.dst, {received.data()}, target + offset, bytes);
    if (received != sent)
      throw MachineError(fmt::format("{}: a copy of {} from {} to {} arrived damaged", driver_of(machine_, copy),
                                     format_bytes(copy.bytes), copy.src, copy.dst));
  }
}

Probe Bench::probe(const Experiment& experiment) {
  const std::vector<Copy> copies = real_copies(machine_, experiment);
  const bool is_warm = copies.front().memory == MemoryKind::WarmPageable;
  std::vector<Step> steps;
  std::vector<Arena*> rewound;
  std::map<Stream*, std::size_t> last_on_stream;
  for (const Copy& copy : copies) {
    Stream& carrier = stream(driver_of(machine_, copy), copy.stream);
    const ArenaKey source = arena_of(machine_, copy, Role::Source);
    const ArenaKey target = arena_of(machine_, copy, Role::Target);
    last_on_stream[&carrier] = steps.size();
    steps.push_back({&carrier, &arenas_.at(source), &arenas_.at(target), copy.bytes});
    // The processor itself copies pageable memory, so each run takes a new part of it: a part that is still in the
    // cache is faster, and is measured as a kind of its own.
    for (const ArenaKey& key : {source, target})
      if (key.kind != MemoryKind::Pageable || is_warm)
        rewound.push_back(&arenas_.at(key));
  }
  std::vector<std::size_t> watched;
  watched.reserve(last_on_stream.size());
  for (const auto& [carrier, index] : last_on_stream)
    watched.push_back(index);
  std::ranges::sort(watched);

  Probe run = [this, steps, rewound, watched, ram = home(copies.front()), staged = !experiment.via.empty()] {
    binding_.move_to(ram);
    System& system = machine_.system();
    for (Arena* arena : rewound)
      arena->cursors = {};
    // The duration, each copy's end, then each copy's issue.
    std::vector<double> times(1 + 2 * steps.size(), 0);
    std::vector<std::size_t> running = watched;
    const double start = system.now();
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      if (index > 0 && staged)
        steps.front().stream->wait();
      if (index > 0)
        times[1 + steps.size() + index] = system.now() - start;
      step.stream->copy(step.target->take(Role::Target, step.bytes), step.source->take(Role::Source, step.bytes),
                        step.bytes);
    }
    if (staged || running.size() == 1) {
      steps.back().stream->wait();
      times[0] = times[steps.size()] = system.now() - start;
      running.clear();
    }
    while (!running.empty())
      std::erase_if(running, [&](std::size_t index) {
        const bool done = steps[index].stream->done();
        if (done)
          times[0] = times[1 + index] = system.now() - start;
        return done;
      });
    return times;
  };
  if (!is_warm)
    return run;
  return [run] {
    run();
    return run();
  };
}

void Bench::record_times(Experiment& experiment, const std::vector<Timing>& times) {
  const std::size_t count = experiment.copies.size();
  if (count == 1) {
    experiment.ends = {times.front()};
    return;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const Timing& end = times.at(1 + index);
    experiment.ends.push_back(end.median_s > 0 ? end : Timing{});
    experiment.issues_s.push_back(times.at(1 + count + index).median_s);
  }
}

} // namespace nodetwin

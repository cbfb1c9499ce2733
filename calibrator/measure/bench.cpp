#include "calibrator/measure/bench.hpp"

#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>
#include <set>

namespace nodetwin {

namespace {

/// With the program itself and the drivers, this stays under 1 GiB.
constexpr std::uint64_t ram_budget = 768 * MiB;
constexpr std::uint64_t page_bytes = 4 * KiB;

std::uint64_t whole_pages(std::uint64_t bytes) {
  return std::max<std::uint64_t>(1, (bytes + page_bytes - 1) / page_bytes) * page_bytes;
}

/// The copies that really run: a staged one is a download, then an upload.
std::vector<Copy> real_copies(const Experiment& experiment) {
  if (experiment.via.empty())
    return experiment.copies;
  const Copy& copy = experiment.copies.front();
  return {{copy.src, experiment.via, copy.bytes}, {experiment.via, copy.dst, copy.bytes}};
}

} // namespace

void Binding::move_to(const std::string& ram) {
  if (ram != ram_)
    refused_ |= !machine_.system().bind(machine_.ram_index(ram));
  ram_ = ram;
}

std::uint64_t largest_copy(Machine& machine) {
  std::uint64_t largest = 256 * MiB;
  std::set<std::pair<std::string, MemoryKind>> arenas{{"", MemoryKind::Pageable}};
  for (const auto& device : machine.devices()) {
    arenas.emplace(device->family, MemoryKind::Pinned);
    if (device->has_write_combined)
      arenas.emplace(device->family, MemoryKind::WriteCombined);
    largest = std::min(largest, device->room() / 4);
    if (largest < 64 * KiB)
      throw MachineError(device->node.name + ": it has no free memory; end the programs that use it");
  }
  const std::vector<MeasuredNode>& rams = machine.layout().rams;
  for (const MeasuredNode& ram : rams) {
    const std::uint64_t share = ram_budget / rams.size();
    largest =
        std::min(largest, (ram.memory_bytes == 0 ? share : std::min(share, ram.memory_bytes / 4)) / 2 / arenas.size());
  }
  return std::bit_floor(std::max(largest, 64 * KiB));
}

Place Bench::Arena::take(Role role, std::uint64_t bytes) {
  const auto side = static_cast<std::size_t>(role);
  std::uint64_t& cursor = cursors.at(side);
  if (cursor + bytes > half)
    cursor = 0;
  const Place place = Place::in(buffer, side * half + cursor);
  cursor += whole_pages(bytes);
  return place;
}

Bench::Bench(Machine& machine, const std::vector<Experiment>& experiments) : machine_(machine), binding_(machine) {
  const std::uint64_t most = largest_copy(machine);
  for (const Experiment& experiment : experiments)
    for (const Role role : {Role::Source, Role::Target}) {
      std::map<ArenaKey, std::uint64_t> together;
      for (const Copy& copy : real_copies(experiment)) {
        Arena& arena = arenas_[key(copy, role)];
        const std::uint64_t needed = together[key(copy, role)] += whole_pages(copy.bytes);
        arena.half = std::max({arena.half, whole_pages(copy.bytes), std::min(needed, most)});
        Device* own = machine.device(role == Role::Source ? copy.src : copy.dst);
        arena.device = own != nullptr ? own : machine.device(driver(copy));
      }
    }
  for (auto& [name, arena] : arenas_) {
    const auto& [node, kind, family] = name;
    const bool on_device = is_device(host_kind(node));
    binding_.move_to(on_device ? arena.device->node.near : node);
    arena.buffer = on_device                      ? arena.device->allocate(2 * arena.half)
                   : kind == MemoryKind::Pageable ? machine.system().allocate(2 * arena.half)
                                                  : arena.device->allocate_host(2 * arena.half, kind);
  }
}

const std::string& Bench::driver(const Copy& copy) const {
  return machine_.device(copy.src) != nullptr ? copy.src : copy.dst;
}

const std::string& Bench::home(const Copy& copy) const {
  const Device* source = machine_.device(copy.src);
  return machine_.device(copy.dst) == nullptr ? copy.dst : source == nullptr ? copy.src : source->node.near;
}

Bench::ArenaKey Bench::key(const Copy& copy, Role role) const {
  const std::string& node = role == Role::Source ? copy.src : copy.dst;
  if (machine_.device(node) != nullptr)
    return {node, MemoryKind::Pinned, ""};
  const Device* device = machine_.device(driver(copy));
  if (device == nullptr || copy.memory == MemoryKind::Pageable)
    return {node, MemoryKind::Pageable, ""};
  return {node, copy.memory, device->family};
}

Place Bench::memory(const Copy& copy, Role role) {
  const Arena& arena = arenas_.at(key(copy, role));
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
    for (const Copy& copy : real_copies(experiment))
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
  const std::uint64_t bytes = std::min(copy.bytes, page_bytes);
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
    move(driver(copy), target, source, copy.bytes);
    move(copy.dst, {received.data()}, target + offset, bytes);
    if (received != sent)
      throw MachineError(fmt::format("{}: a copy of {} from {} to {} arrived damaged", driver(copy),
                                     format_bytes(copy.bytes), copy.src, copy.dst));
  }
}

Probe Bench::probe(const Experiment& experiment) {
  const std::vector<Copy> copies = real_copies(experiment);
  std::vector<Step> steps;
  std::vector<Arena*> rewound;
  std::map<std::string, std::map<std::uint32_t, std::size_t>> numbers;
  std::map<Stream*, std::size_t> last_on_stream;
  for (const Copy& copy : copies) {
    auto& known = numbers[driver(copy)];
    Stream& carrier = stream(driver(copy), known.emplace(copy.stream, known.size()).first->second);
    last_on_stream[&carrier] = steps.size();
    steps.push_back({&carrier, &arenas_.at(key(copy, Role::Source)), &arenas_.at(key(copy, Role::Target)), copy.bytes});
    // The processor itself copies pageable memory, so each run takes a new part of it: a part that is still in the
    // cache would be faster than a program's data.
    for (const Role role : {Role::Source, Role::Target})
      if (std::get<MemoryKind>(key(copy, role)) != MemoryKind::Pageable)
        rewound.push_back(&arenas_.at(key(copy, role)));
  }
  std::vector<std::size_t> watched;
  watched.reserve(last_on_stream.size());
  for (const auto& [carrier, index] : last_on_stream)
    watched.push_back(index);
  std::ranges::sort(watched);

  return [this, steps, rewound, watched, ram = home(copies.front()), staged = !experiment.via.empty()] {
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

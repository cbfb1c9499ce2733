#include "replay/stand_ins/device/managed.hpp"

#include <algorithm>

namespace nodetwin::live {
namespace {

static_assert(cudaCpuDeviceId == in_ram);

/// Widens the range to whole pages, and calls `change` with each run of like pages in it and that run's size.
template <class Change>
void change_pages(Allocation& allocation, const void* address, std::size_t bytes, const Change& change) {
  constexpr std::size_t page = 4096;
  std::map<std::size_t, ManagedPages>& runs = allocation.pages;
  runs.try_emplace(0, ManagedPages{{cudaCpuDeviceId}});
  const auto split_at = [&](std::size_t offset) {
    return runs.try_emplace(offset, std::prev(runs.upper_bound(offset))->second).first;
  };
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - allocation.start);
  const auto first = split_at(offset / page * page);
  const auto end = split_at((offset + bytes + page - 1) / page * page);
  for (auto run = first; run != end; ++run)
    change(run->second, std::next(run)->first - run->first);
  const auto untouched = std::next(end);
  for (auto run = first; run != untouched;) {
    const bool continues_the_last = run != runs.begin() && std::prev(run)->second == run->second;
    run = continues_the_last ? runs.erase(run) : std::next(run);
  }
}

} // namespace

Allocation& managed_range(Api& call, const void* address, std::size_t bytes) {
  Allocation& allocation = out(call.state.memory.find(address));
  Api::require(allocation.space == Space::Managed && allocation.holds(address, bytes));
  return allocation;
}

int place_of(const cudaMemLocation& location) {
  Api::require(location.type != cudaMemLocationTypeInvalid);
  if (location.type != cudaMemLocationTypeDevice)
    return cudaCpuDeviceId;
  Api::require(location.id >= 0, cudaErrorInvalidDevice);
  return location.id;
}

void prefetch(Api& call, const void* address, std::size_t bytes, int place, cudaStream_t stream) {
  Api::require(bytes > 0);
  if (place != cudaCpuDeviceId)
    call.facts(place);
  call.running_stream(stream);
  std::map<int, std::size_t> bytes_from;
  change_pages(managed_range(call, address, bytes), address, bytes, [&](ManagedPages& pages, std::size_t run_bytes) {
    if (std::ranges::count(pages.places, place) > 0)
      return;
    bytes_from[pages.places.front()] += run_bytes;
    if (!pages.is_read_mostly)
      pages.places.clear();
    pages.places.push_back(place);
  });
  for (const auto& [source, count] : bytes_from)
    call.submit(stream, {{.verb = Verb::Copy,
                          .device = static_cast<std::int16_t>(source),
                          .peer = static_cast<std::int16_t>(place),
                          .count = count}});
}

/// The other kinds of advice only steer page faults.
void advise(Api& call, const void* address, std::size_t bytes, cudaMemoryAdvise advice) {
  call.begin_immediate_call();
  Api::require(bytes > 0 && advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
  Allocation& allocation = managed_range(call, address, bytes);
  if (advice != cudaMemAdviseSetReadMostly && advice != cudaMemAdviseUnsetReadMostly)
    return;
  change_pages(allocation, address, bytes, [&](ManagedPages& pages, std::size_t /*run_bytes*/) {
    pages.is_read_mostly = advice == cudaMemAdviseSetReadMostly;
    if (!pages.is_read_mostly)
      pages.places.resize(1);
  });
}

} // namespace nodetwin::live

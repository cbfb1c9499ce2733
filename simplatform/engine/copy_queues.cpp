#include "simplatform/engine/copy_queues.hpp"

#include "simplatform/base/slots.hpp"

#include <algorithm>

namespace nodetwin {

void CopyQueues::enter(CopyId copy, const Path& path, std::optional<std::uint32_t> stream) {
  // One more gate, so that the turn comes only once the copy has joined both queues.
  grown_to(gates_, copy) = 1;
  if (path.queue)
    join(*path.queue, {copy, true, serves_streams(path) ? stream : std::nullopt});
  if (path.blocks)
    join(*path.blocks, {copy, false, std::nullopt});
  pass_gate(copy);
}

void CopyQueues::leave(const Path& path) {
  for (const std::optional<QueueId>& id : {path.queue, path.blocks})
    if (id) {
      --queues_[*id].holders;
      admit(queues_[*id]);
    }
}

void CopyQueues::leave_stream(const Path& path, std::uint32_t stream) {
  constexpr std::ptrdiff_t most_streams_served = 32;
  std::deque<Waiter>& waiting = queues_[*path.queue].waiting;
  const auto is_on_a_stream = [](const Waiter& waiter) { return waiter.stream.has_value(); };
  const auto in_reach = waiting.begin() + std::min(std::ssize(waiting), most_streams_served);
  const auto last = std::find_if_not(waiting.begin(), in_reach, is_on_a_stream);
  if (last == waiting.begin())
    return leave(path);

  // The difference is unsigned, so it wraps round.
  const auto distance = [&](const Waiter& waiter) { return *waiter.stream - stream; };
  const bool stream_goes_on = waiting.back().stream == stream;
  const auto next = stream_goes_on ? waiting.end() - 1 : std::ranges::min_element(waiting.begin(), last, {}, distance);
  const Waiter chosen = *next;
  waiting.erase(next);
  waiting.push_front(chosen);
  leave(path);
}

void CopyQueues::join(QueueId id, const Waiter& waiter) {
  if (id >= queues_.size())
    queues_.resize(id + 1);
  ++gates_[waiter.copy];
  queues_[id].waiting.push_back(waiter);
  admit(queues_[id]);
}

void CopyQueues::admit(Queue& queue) {
  while (!queue.waiting.empty()) {
    const Waiter next = queue.waiting.front();
    if (queue.holders > 0 && (next.is_exclusive || queue.is_held_exclusively))
      return;
    queue.waiting.pop_front();
    queue.is_held_exclusively = next.is_exclusive;
    ++queue.holders;
    pass_gate(next.copy);
  }
}

void CopyQueues::pass_gate(CopyId copy) {
  if (--gates_[copy] == 0)
    turn_(copy);
}

} // namespace nodetwin

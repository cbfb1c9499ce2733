#include "replay/streams/live/mpi/mpi_world.hpp"

#include "replay/streams/runtime/exposed_collectives.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace nodetwin {

namespace {

using live::MpiAction;
using live::MpiCall;

std::vector<std::uint64_t> numbers_in(std::string_view bytes) {
  std::vector<std::uint64_t> numbers(bytes.size() / sizeof(std::uint64_t));
  std::copy_n(bytes.data(), numbers.size() * sizeof(std::uint64_t), reinterpret_cast<char*>(numbers.data()));
  return numbers;
}

bool accepts(const MpiCall& receive, std::int32_t source, std::int32_t tag) {
  return (receive.peer == live::mpi_any || receive.peer == source) &&
         (receive.tag == live::mpi_any || receive.tag == tag);
}

/// The oldest, as MPI's rule that messages do not overtake each other asks.
template <class Posts>
auto first_send_for(Posts& sends, const MpiCall& receive) {
  return std::ranges::find_if(sends,
                              [&](const auto& sent) { return accepts(receive, sent.own_rank, sent.request.call.tag); });
}

template <class Posts>
auto first_receive_for(Posts& receives, std::int32_t source, std::int32_t tag) {
  return std::ranges::find_if(receives, [&](const auto& posted) { return accepts(posted.request.call, source, tag); });
}

std::string describe_call(const MpiRequest& request) {
  const MpiCall& call = request.call;
  const auto number_or_any = [](std::int32_t number) {
    return number == live::mpi_any ? "any" : std::to_string(number);
  };
  if (call.action == MpiAction::Send)
    return fmt::format("{} of {} to rank {} with tag {}", request.name(), format_bytes(call.bytes), call.peer,
                       call.tag);
  if (call.action == MpiAction::Receive || call.action == MpiAction::Probe)
    return fmt::format("{} from rank {} with tag {}", request.name(), number_or_any(call.peer),
                       number_or_any(call.tag));
  return std::string(request.name());
}

constexpr std::string_view message_label = "MPI message";

bool is_eager(const MpiCall& send) {
  return send.is_buffered && send.bytes <= live::mpi_eager_bytes;
}

bool awaits_a_list(const MpiCall& call) {
  return call.action == MpiAction::AwaitAll || call.action == MpiAction::AwaitAny;
}

} // namespace

MpiRequest::MpiRequest(std::uint32_t caller, NodeId buffer, std::string_view text)
    : rank(caller), node(buffer), list(numbers_in(text.substr(sizeof call))) {
  std::memcpy(&call, text.data(), sizeof call);
  call.name.back() = '\0';
}

MpiWorld::MpiWorld(StreamRuntime& runtime, NameIndex& names, std::size_t ranks)
    : runtime_(runtime), names_(names), messages_(runtime), ranks_(ranks) {}

void MpiWorld::place(std::uint32_t rank, NodeId gpu) {
  ranks_.at(rank).gpu = gpu;
  ranks_.at(rank).ram = runtime_.paths().nearest_ram(gpu);
}

void MpiWorld::add_group(std::uint32_t rank, std::uint32_t id, std::string_view text) {
  const Members members = numbers_in(text);
  Rank& own = ranks_.at(rank);
  Group& group = groups_[{members, own.groups_made[members]++}];
  group.members = members;
  group.mailboxes.resize(members.size());
  own.groups[id] = {&group, static_cast<std::int32_t>(std::ranges::find(members, rank) - members.begin())};
  own.is_in_mpi = true;
}

MpiWorld::Mailbox& MpiWorld::mailbox_of(const MpiRequest& request) {
  const Membership& member = ranks_.at(request.rank).groups.at(request.call.group);
  return member.group->mailboxes.at(request.call.action == MpiAction::Send ? request.call.peer : member.own_rank);
}

void MpiWorld::perform(ThreadId thread, const MpiRequest& request, Call call) {
  // A guess at the library's own time in a call. A message's latency is the platform's.
  constexpr double call_s = 0.1e-6;
  call.names.label = names_.intern(request.name());
  call.cost_s = std::max(call.cost_s, call_s);
  call.wake_s = 0;
  call.is_held = request.call.blocks;
  const StepId step = runtime_.perform(thread, call);
  if (is_device(runtime_.paths().kind(request.node)))
    ranks_.at(request.rank).gpu = request.node;
  const auto posted = [&] {
    return Posted{request, ranks_.at(request.rank).groups.at(request.call.group).own_rank, step};
  };
  if (request.call.blocks && request.call.action != MpiAction::Probe)
    hold(request, step);
  switch (request.call.action) {
  case MpiAction::Send:
    return send(posted());
  case MpiAction::Receive:
    return receive(posted());
  case MpiAction::Collective:
    return join(posted());
  case MpiAction::Probe:
    return probe(posted());
  case MpiAction::Cancel:
  case MpiAction::AwaitAll:
  case MpiAction::AwaitAny:
    return;
  }
}

void MpiWorld::hold(const MpiRequest& request, StepId call) {
  Rank& rank = ranks_.at(request.rank);
  HeldCall held{call, {request.call.operation}, request.call.action != MpiAction::AwaitAny, describe_call(request)};
  if (awaits_a_list(request.call))
    held.operations = {request.list.begin(), request.list.end()};
  const std::size_t ended = std::erase_if(held.operations, [&](std::uint64_t id) { return rank.ended.contains(id); });
  if (held.operations.empty() || (!held.needs_all && ended > 0))
    runtime_.let_go(call);
  else
    rank.held.push_back(std::move(held));
}

void MpiWorld::end_operation(std::uint32_t rank, std::uint32_t operation, StepId cause) {
  ranks_[rank].ended[operation] = {operations_ended_++, cause};
  ranks_[rank].held.remove_if([&](HeldCall& held) {
    const bool is_over = held.operations.erase(operation) > 0 && (held.operations.empty() || !held.needs_all);
    if (is_over)
      runtime_.let_go(held.call, cause);
    return is_over;
  });
}

void MpiWorld::send(const Posted& sent) {
  const MpiRequest& request = sent.request;
  if (request.call.is_buffered)
    end_operation(request.rank, request.call.operation, no_step);
  Mailbox& mailbox = mailbox_of(request);
  const auto posted = first_receive_for(mailbox.receives, sent.own_rank, request.call.tag);
  if (posted != mailbox.receives.end()) {
    match(sent, *posted, sent.call);
    mailbox.receives.erase(posted);
    return;
  }
  mailbox.sends.push_back(sent);
  mailbox.sends.back().flight = send_ahead(sent, mailbox);
}

/// The receive's buffer is not known yet, so a small message goes to the same kind of memory as it came from.
std::shared_ptr<MpiWorld::Flight> MpiWorld::send_ahead(const Posted& sent, Mailbox& mailbox) {
  const MpiRequest& request = sent.request;
  const Rank& sender = ranks_[request.rank];
  const auto to = static_cast<std::uint32_t>(sender.groups.at(request.call.group).group->members.at(request.call.peer));
  MpiMessages::Message message{{}, sender.ram, {to, ranks_[to].ram}, 0, sent.call};
  if (is_eager(request.call)) {
    const NodeId node = is_device(runtime_.paths().kind(request.node)) ? ranks_[to].gpu : ranks_[to].ram;
    message = {{names_.intern(message_label)}, request.node, {to, node}, request.call.bytes, sent.call};
  }
  auto flight = std::make_shared<Flight>(Flight{message});
  messages_.send(message, [this, flight, &mailbox](StepId arrival) {
    flight->arrival = arrival;
    if (flight->then)
      flight->then(arrival);
    answer_probes(mailbox);
  });
  return flight;
}

void MpiWorld::receive(const Posted& posted) {
  Mailbox& mailbox = mailbox_of(posted.request);
  const auto sent = first_send_for(mailbox.sends, posted.request.call);
  if (sent == mailbox.sends.end())
    return mailbox.receives.push_back(posted);
  match(*sent, posted, posted.call);
  mailbox.sends.erase(sent);
  answer_probes(mailbox);
}

void MpiWorld::match(const Posted& sent, const Posted& posted, StepId cause) {
  const MpiCall& call = sent.request.call;
  const std::uint32_t sender = sent.request.rank;
  const std::uint32_t receiver = posted.request.rank;
  const std::uint32_t receipt = posted.request.call.operation;
  deliveries_.push_back({{sender, {call.operation}}, {receiver, {receipt, sent.own_rank, call.tag}}});
  const Paths& paths = runtime_.paths();
  const bool is_download = is_device(paths.kind(sent.request.node)) && !is_device(paths.kind(posted.request.node));
  small_downloads_ += is_download && call.bytes > 0 && call.bytes <= live::largest_result_bytes ? 1 : 0;
  const MpiMessages::Message message{
      {names_.intern(message_label)}, sent.request.node, {receiver, posted.request.node}, call.bytes, cause};
  const auto done = [this, call, sender, receiver, receipt](StepId step) {
    if (!call.is_buffered)
      end_operation(sender, call.operation, step);
    end_operation(receiver, receipt, step);
  };
  if (!sent.flight || !is_eager(call))
    return messages_.send(message, done);
  const auto collect = [this, message, done, landed = sent.flight->message.dst.node](StepId arrival) {
    if (landed == message.dst.node)
      return done(arrival);
    messages_.send({message.names, landed, message.dst, message.bytes, arrival}, done);
  };
  if (sent.flight->arrival == no_step)
    sent.flight->then = collect;
  else
    collect(sent.flight->arrival);
}

void MpiWorld::probe(const Posted& posted) {
  if (!posted.request.call.blocks)
    return;
  Mailbox& mailbox = mailbox_of(posted.request);
  mailbox.probes.push_back(posted);
  answer_probes(mailbox);
}

void MpiWorld::answer_probes(Mailbox& mailbox) {
  mailbox.probes.remove_if([&](const Posted& waiting) {
    const auto sent = first_send_for(mailbox.sends, waiting.request.call);
    const bool has_arrived = sent != mailbox.sends.end() && sent->flight->arrival != no_step;
    if (has_arrived)
      runtime_.let_go(waiting.call, sent->flight->arrival);
    return has_arrived;
  });
}

void MpiWorld::join(const Posted& posted) {
  const MpiRequest& request = posted.request;
  Group& group = *ranks_.at(request.rank).groups.at(request.call.group).group;
  const std::size_t number = mailbox_of(request).collectives_joined++;
  std::vector<Posted>& members = group.meetings[number];
  members.push_back(posted);
  const MpiRequest& first = members.front().request;
  if (first.name() != request.name())
    throw InputError(fmt::format("the program's collectives do not match: rank {} calls {} where rank {} calls {}",
                                 first.rank, first.name(), request.rank, request.name()));
  if (first.call.peer != request.call.peer)
    throw InputError(fmt::format("the program's collectives do not match: rank {} gives {} the root {}, and rank {} "
                                 "the root {}",
                                 first.rank, first.name(), first.call.peer, request.rank, request.call.peer));
  if (members.size() == group.mailboxes.size())
    start_collective(std::move(group.meetings.extract(number).mapped()));
}

void MpiWorld::start_collective(std::vector<Posted> members) {
  const StepId last_call = members.back().call;
  std::ranges::sort(members, {}, &Posted::own_rank);
  const MpiRequest& first = members.front().request;
  MpiShape shape{first.call.pattern, static_cast<std::size_t>(first.call.peer)};
  std::vector<MpiMessages::Place> places;
  Deliveries& real_calls = deliveries_.emplace_back();
  for (const Posted& member : members) {
    shape.bytes.push_back(member.request.call.bytes);
    shape.bytes_to.push_back(member.request.list);
    places.push_back({member.request.rank, member.request.node});
    real_calls.push_back({member.request.rank, {member.request.call.operation}});
  }
  const bool ends_mpi = first.name() == "MPI_Finalize";
  if (members.size() > 1 && std::ranges::count(real_calls, 0U, &RankDelivery::rank) > 0)
    collective_bytes_ += mpi_counted_bytes(shape);
  const std::uint32_t name = names_.intern(first.name());
  messages_.run_collective({name, name}, std::move(shape), std::move(places), last_call,
                           [this, ends_mpi, parts = real_calls](StepId last) {
                             for (const RankDelivery& part : parts) {
                               ranks_[part.rank].is_in_mpi = !ends_mpi;
                               end_operation(part.rank, part.delivery.operation, last);
                             }
                           });
}

StepId MpiWorld::report_operations(const MpiRequest& request, live::Reply& reply) {
  if (request.list.empty())
    return no_step;
  std::map<std::uint64_t, Ended>& ended = ranks_.at(request.rank).ended;
  const auto place_in_order = [&](std::uint64_t id) { return ended.contains(id) ? ended.at(id).place : SIZE_MAX; };
  const bool needs_all = request.call.action == MpiAction::AwaitAll;
  const auto [first, last] = std::ranges::minmax_element(request.list, {}, place_in_order);
  const auto deciding = needs_all ? last : first;
  reply.values[0] = deciding - request.list.begin();
  reply.is_ready = ended.contains(*deciding);
  if (!reply.is_ready)
    return no_step;
  const StepId message = ended.extract(*deciding).mapped().message;
  if (needs_all)
    for (const std::uint64_t id : request.list)
      ended.erase(id);
  return message;
}

StepId MpiWorld::answer(const MpiRequest& request, live::Reply& reply) {
  const MpiCall& call = request.call;
  if (awaits_a_list(call))
    return report_operations(request, reply);
  if (call.action == MpiAction::Probe) {
    const std::list<Posted>& sends = mailbox_of(request).sends;
    const auto sent = first_send_for(sends, call);
    reply.is_ready = sent != sends.end() && sent->flight->arrival != no_step;
    if (!reply.is_ready)
      return no_step;
    reply.values = {sent->own_rank, sent->request.call.tag, static_cast<std::int64_t>(sent->request.call.bytes)};
    return sent->flight->arrival;
  }
  if (call.action == MpiAction::Cancel) {
    const auto is_it = [&](const Posted& posted) { return posted.request.call.operation == call.operation; };
    reply.values[0] = static_cast<std::int64_t>(mailbox_of(request).receives.remove_if(is_it));
  } else if (call.blocks) {
    ranks_.at(request.rank).ended.erase(call.operation);
  }
  return no_step;
}

void MpiWorld::complete(Run& run) const {
  Summary& summary = run.summary;
  if (collective_bytes_ > 0) {
    const std::uint64_t others_bytes = summary.collectives ? summary.collectives->bytes : 0;
    summary.collectives = {others_bytes + collective_bytes_, exposed_collective_s(runtime_, summary.makespan_s)};
  }
  const bool has_messages = !groups_.empty() && ranks_.size() > 1;
  // A trace has no record for a message, so a replay would take the waits for them as fixed. It is then only for
  // viewers.
  if (has_messages) {
    run.timeline.program_header.reset();
    for (Span& span : run.timeline.spans)
      span.tags = 0;
  }
  const auto add = [&](const char* note) {
    if (std::ranges::find(summary.notes, note) == summary.notes.end())
      summary.notes.emplace_back(note);
  };
  if (has_messages)
    add("MPI's messages are timed as the platform's copies, and its collectives as rounds of them; a real MPI library "
        "adds costs of its own, most of all if it passes a GPU's buffers through the host. No range includes their "
        "error.");
  if (small_downloads_ > 0)
    summary.warnings.push_back(fmt::format(
        "small MPI messages go from a device's buffer to the host's ({} in all); if they hold what a kernel "
        "computed, the program may have taken another path, and --kernel-results does not reach them",
        small_downloads_));
  if (messages_.has_guessed())
    add("The platform has no figure for messages within one memory, so they take 0.3 us and move 10 GB/s.");
}

std::optional<std::string> MpiWorld::unmatched() const {
  constexpr std::size_t most_named = 4;
  std::map<std::uint32_t, std::string> waits;
  for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank)
    if (!ranks_[rank].held.empty())
      waits[rank] = ranks_[rank].held.front().description;
  for (const auto& [members, group] : groups_)
    for (const Mailbox& mailbox : group.mailboxes)
      for (const Posted& posted : mailbox.probes)
        waits[posted.request.rank] = describe_call(posted.request);
  if (waits.empty())
    return std::nullopt;
  // Ranks that wait in the same way are named once, so that the odd one out is among the first.
  std::set<std::string> seen;
  std::vector<std::string> named;
  for (const auto& [rank, wait] : waits)
    if (named.size() < most_named && seen.insert(wait).second)
      named.push_back(fmt::format("rank {} waits in {}", rank, wait));
  if (waits.size() > named.size())
    named.push_back(fmt::format("{} more wait too", waits.size() - named.size()));
  return fmt::to_string(fmt::join(named, "; "));
}

} // namespace nodetwin

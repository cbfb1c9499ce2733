#include "simplatform/simgrid/guest_copies.hpp"

#include <utility>

namespace nodetwin {

namespace {

/// Lets a held action move bytes, with an equal share.
void release_action(sg::Action& action, std::uint64_t bytes) {
  // SimGrid never ends an empty flow that has no latency.
  action.set_remains(static_cast<double>(std::max<std::uint64_t>(bytes, 1)));
  action.set_last_value(0);
  action.set_last_update();
  if (action.is_suspended())
    action.set_sharing_penalty_no_update(1);
  else
    action.set_sharing_penalty(1);
}

} // namespace

GuestCopies::GuestCopies(const sg::s4u::Engine& engine, sg::s4u::NetZone* zone, const Platform& platform,
                         MemoryKind memory)
    : paths_(platform), links_(platform, zone), queues_(paths_), memory_(memory), node_hosts_(paths_.nodes().size()) {
  for (sg::Model* model : engine.get_all_models())
    if (model->get_name() == "Network_CM02")
      model_ = model;
  if (model_ == nullptr)
    throw InputError("nodetwin needs SimGrid's network model CM02; load the platform before creating any zone");
  // The links keep their latencies for those who ask. Our copies pay them while they are held.
  sg::set_latency_factor(zone, [this](double size, const sg::s4u::Host* src, const sg::s4u::Host* dst, auto&&...) {
    return intercept(size, src, dst) ? 0.0 : 1.0;
  });
  sg::on_flow_end([this](const sg::Action& action) {
    if (const auto found = ids_.find(&action); found != ids_.end()) {
      ended_.push_back(found->second);
      ids_.erase(found);
      wake_soon();
    }
  });
}

void GuestCopies::add_host(sg::s4u::Host* host, NodeId node, bool is_node) {
  nodes_[host] = node;
  if (is_node)
    node_hosts_[node] = host;
}

/// SimGrid is halfway through creating the action, so the rest waits for a timer at the same instant.
bool GuestCopies::intercept(double size, const sg::s4u::Host* src, const sg::s4u::Host* dst) {
  const auto from = nodes_.find(src);
  const auto to = nodes_.find(dst);
  if (from == nodes_.end() || to == nodes_.end() || paths_.hops(from->second, to->second).empty())
    return false;
  if (from->second == to->second && (src != dst || src != node_hosts_[from->second]))
    return false; // A core shares its RAM node's memory.
  sg::Action::StateSet& started = *model_->get_started_action_set();
  if (started.empty() || started.back().get_variable() != nullptr)
    return false; // A link is turned off: the action has failed already.
  sg::Action& action = started.back();
  action.ref();
  action.set_remains(size + 1e9); // So that it cannot end before the timer holds it.
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(held_.size()));
    held_.emplace_back();
  }
  const std::uint32_t id = free_.back();
  free_.pop_back();
  held_[id] = {&action,
               from->second,
               to->second,
               static_cast<std::uint64_t>(std::clamp(size, 0.0, 0x1p62)),
               sg::s4u::Engine::get_clock(),
               std::exchange(sending_for_, std::nullopt)};
  ids_[&action] = id;
  created_.push_back(id);
  wake_soon();
  return true;
}

void GuestCopies::wake_soon() {
  if (!std::exchange(wake_is_set_, true))
    sg::Timer::set(sg::s4u::Engine::get_clock(), [this] { wake(); });
}

void GuestCopies::wake() {
  wake_is_set_ = false;
  for (const std::uint32_t id : std::exchange(ended_, {}))
    end(id);
  for (const std::uint32_t id : std::exchange(created_, {}))
    issue(id);
}

void GuestCopies::issue(std::uint32_t id) {
  sg::Action* action = held_[id].action;
  if (action == nullptr)
    return forget(id);
  action->set_sharing_penalty(0);
  action->set_last_value(0);
  action->set_remains(static_cast<double>(held_[id].bytes));
  if (const std::span<const std::uint32_t> hops = hops_of(id); hops.size() > 1)
    send_hop(id, hops.front());
  else
    queues_.enter(id, hops.front(), [this](std::uint32_t next) { take_turn(next); });
}

/// A staged copy stays held while two copies of our own do its work.
void GuestCopies::send_hop(std::uint32_t whole, std::uint32_t path) {
  sending_for_ = whole;
  sg::s4u::Comm::sendto_init(node_hosts_[paths_.all()[path].src], node_hosts_[paths_.all()[path].dst])
      ->set_payload_size(held_[whole].bytes)
      ->detach();
  if (std::exchange(sending_for_, std::nullopt))
    return held_[whole].action->cancel(); // The hop was not intercepted: one of its links is turned off.
  // At once, so that the hop takes the whole copy's place in the order of issue.
  const std::uint32_t hop = created_.back();
  created_.pop_back();
  issue(hop);
}

void GuestCopies::take_turn(std::uint32_t id) {
  const Held& copy = held_[id];
  const CopyPhases phases(paths_.all()[hops_of(id).front()], copy.bytes, memory_);
  const double now_s = sg::s4u::Engine::get_clock();
  sg::Timer::set(copy.action != nullptr ? phases.wire_start_s(copy.issued_s, now_s) : now_s,
                 [this, id, bytes = phases.wire_bytes] { start_moving(id, bytes); });
}

void GuestCopies::start_moving(std::uint32_t id, std::uint64_t wire_bytes) {
  Held& copy = held_[id];
  const std::uint32_t path = hops_of(id).front();
  if (copy.action == nullptr) {
    queues_.leave(path, [this](std::uint32_t next) { take_turn(next); });
    return forget(id);
  }
  copy.moving = true;
  links_.count_flow(paths_.all()[path], 1);
  copy.action->set_bound(-1); // It was the links' bandwidth at its creation, perhaps slowed by duplex.
  release_action(*copy.action, wire_bytes);
}

/// A copy that is cancelled while it is held keeps its number until its turn comes.
void GuestCopies::end(std::uint32_t id) {
  std::exchange(held_[id].action, nullptr)->unref();
  if (!held_[id].moving)
    return;
  if (const std::span<const std::uint32_t> hops = hops_of(id); hops.size() == 1) {
    links_.count_flow(paths_.all()[hops.front()], -1);
    queues_.leave(hops.front(), [this](std::uint32_t next) { take_turn(next); });
  }
  forget(id);
}

void GuestCopies::forget(std::uint32_t id) {
  const Held hop = held_[id];
  free_.push_back(id);
  if (!hop.whole)
    return;
  Held& whole = held_[*hop.whole];
  if (whole.action == nullptr) {
    forget(*hop.whole);
  } else if (hop.dst != whole.dst) {
    send_hop(*hop.whole, hops_of(*hop.whole).back());
  } else {
    whole.moving = true;
    release_action(*whole.action, 0);
  }
}

} // namespace nodetwin

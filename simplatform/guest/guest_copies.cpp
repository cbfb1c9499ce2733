#include "simplatform/guest/guest_copies.hpp"

#include <algorithm>
#include <utility>

namespace nodetwin {
namespace {

/// Lets a held action move bytes, with an equal share.
void release_action(sg::Action& action, std::uint64_t bytes) {
  action.set_bound(-1); // It was the links' bandwidth at its creation, perhaps slowed by duplex.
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
    : paths_(platform), links_(platform, paths_, zone), copies_(paths_, *this), memory_(memory),
      model_(sg::network_model(engine)) {
  // The links keep their latencies for those who ask. Our copies pay them while they are held.
  sg::set_latency_factor(zone, [this](double size, const sg::s4u::Host* src, const sg::s4u::Host* dst, auto&&...) {
    return intercept(size, src, dst) ? 0.0 : 1.0;
  });
  sg::on_flow_end([this](const sg::Action& action) {
    const bool finished = action.get_state() == sg::Action::State::FINISHED;
    if (copy_ids_.contains(&action) || moving_.contains(&action))
      soon([this, &action, finished] { flow_ended(action, finished); });
  });
}

void GuestCopies::add_host(sg::s4u::Host* host, NodeId node, bool is_node) {
  nodes_[host] = node;
  if (is_node)
    node_hosts_[node] = host;
}

void GuestCopies::call_at(double time_s, std::function<void()> action) {
  sg::Timer::set(std::max(time_s, now()), std::move(action));
}

/// SimGrid calls us halfway through its own changes, so ours wait for a timer at the same instant. Its timers do not
/// keep their order, hence one for all.
void GuestCopies::soon(std::function<void()> action) {
  due_.push_back(std::move(action));
  if (due_.size() == 1)
    call_at(now(), [this] {
      for (const std::function<void()>& next : std::exchange(due_, {}))
        next();
    });
}

/// Null if it has failed already, because a link is turned off.
sg::Action* GuestCopies::newest_action() const {
  sg::Action::StateSet& started = *model_->get_started_action_set();
  return started.empty() || started.back().get_variable() != nullptr ? nullptr : &started.back();
}

bool GuestCopies::intercept(double size, const sg::s4u::Host* src, const sg::s4u::Host* dst) {
  const auto from = nodes_.find(src);
  const auto to = nodes_.find(dst);
  if (from == nodes_.end() || to == nodes_.end() || paths_.hops(from->second, to->second).empty())
    return false;
  const bool stays_in_a_cores_ram = from->second == to->second && (src != dst || src != node_hosts_[from->second]);
  sg::Action* action = stays_in_a_cores_ram ? nullptr : newest_action();
  if (action == nullptr)
    return false;
  action->ref();
  if (is_sending_hop_) {
    sent_hop_ = action;
    return true;
  }
  action->set_remains(size + 1e9); // So that it cannot end before it is held.
  const auto bytes = static_cast<std::uint64_t>(std::clamp(size, 0.0, 0x1p62));
  const CopyRequest request{from->second, to->second, bytes, memory_};
  soon([this, action, request] { hold(*action, request); });
  return true;
}

void GuestCopies::hold(sg::Action& action, const CopyRequest& request) {
  if (action.get_state() != sg::Action::State::STARTED) {
    action.unref();
    return;
  }
  action.set_sharing_penalty(0);
  action.set_last_value(0);
  action.set_remains(static_cast<double>(request.bytes));
  const auto id = std::make_shared<CopyId>();
  *id = copies_.issue(request, [this, id](const CopyTimes& /*times*/) { let_end(*id); });
  grown_to(held_, *id) = {&action, paths_.hops(request.src, request.dst).size() > 1};
  copy_ids_[&action] = *id;
}

/// Null if one of the path's links is turned off.
sg::Action* GuestCopies::send_hop(const Path& path, std::uint64_t bytes) {
  is_sending_hop_ = true;
  sg::s4u::Comm::sendto_init(node_hosts_[path.src], node_hosts_[path.dst])->set_payload_size(bytes)->detach();
  is_sending_hop_ = false;
  return std::exchange(sent_hop_, nullptr);
}

void GuestCopies::move_bytes(CopyId copy, PathId path, std::uint64_t bytes) {
  const Held held = held_[copy];
  sg::Action* action = held.is_staged ? send_hop(paths_.path(path), bytes) : held.action;
  if (action == nullptr) {
    held.action->cancel();
    copies_.cancel(copy);
    return copies_.bytes_arrived(copy);
  }
  moving_[action] = {copy, path};
  links_.count_flow(paths_.path(path), 1);
  if (action->get_state() == sg::Action::State::STARTED)
    release_action(*action, bytes);
}

void GuestCopies::flow_ended(const sg::Action& action, bool finished) {
  const auto own = copy_ids_.extract(&action);
  const auto hop = moving_.extract(&action);
  if (!own && !hop)
    return;
  const CopyId copy = own ? own.mapped() : hop.mapped().copy;
  if (own)
    held_[copy].action = nullptr;
  if (own || !finished)
    copies_.cancel(copy);
  if (!finished && held_[copy].action != nullptr)
    held_[copy].action->cancel();
  if (hop) {
    links_.count_flow(paths_.path(hop.mapped().path), -1);
    copies_.bytes_arrived(copy);
  }
  const_cast<sg::Action&>(action).unref();
}

/// A communication that moved no bytes of its own is still held when its copy ends.
void GuestCopies::let_end(CopyId copy) {
  sg::Action* action = std::exchange(held_[copy].action, nullptr);
  if (action == nullptr)
    return;
  copy_ids_.erase(action);
  if (action->get_state() == sg::Action::State::STARTED)
    release_action(*action, 0);
  action->unref();
}

} // namespace nodetwin

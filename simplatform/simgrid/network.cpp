#include "simplatform/simgrid/network.hpp"

#include "simplatform/simgrid/versions.hpp"

#include <algorithm>
#include <csignal>
#include <limits>
#include <unordered_map>
#include <utility>

namespace nodetwin {

namespace {

namespace s4u = simgrid::s4u;

/// SimGrid cannot start again once an engine is destroyed, so this one lives as long as the process.
s4u::Engine& start_quiet_engine() {
  if (s4u::Engine::has_instance())
    throw Error(ExitCode::BadInput, "SimGrid allows one simulation in each process; use run_isolated() for more");
  std::vector<std::string> words{"nodetwin", "--log=root.thresh:critical"};
  for (const std::string& setting : sg::bus_settings())
    words.push_back("--cfg=" + setting);
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words)
    argv.push_back(word.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  // SimGrid takes over Ctrl-C to list its actors, and we have none.
  struct sigaction interrupt {};
  sigaction(SIGINT, nullptr, &interrupt);
  static auto* const engine = new s4u::Engine(&argc, argv.data());
  sigaction(SIGINT, &interrupt, nullptr);
  return *engine;
}

} // namespace

class Network::State {
public:
  State(const Platform& platform, const Paths& paths) : engine_(start_quiet_engine()), paths_(paths) {
    s4u::NetZone* zone = sg::add_zone(engine_, "nodetwin");
    for (const std::string& node : paths.nodes())
      hosts_.push_back(sg::add_host(zone, node, 1));
    std::unordered_map<std::string_view, std::size_t> ids;
    for (const Link& link : platform.links) {
      ids.emplace(link.name, links_.size());
      s4u::Link* made = sg::add_link(zone, std::to_string(links_.size()), link.bandwidth_Bps);
      if (link.fatpipe)
        made->set_sharing_policy(s4u::Link::SharingPolicy::FATPIPE);
      links_.push_back({.link = made, .alone_Bps = link.bandwidth_Bps, .duplex = link.duplex});
    }
    for (std::size_t id = 0; id < links_.size(); ++id)
      if (const std::string& opposite = platform.links[id].opposite; !opposite.empty()) {
        links_[id].opposite = &links_[ids.at(opposite)];
        links_[id].opposite->slows.push_back(&links_[id]);
      }
    for (const Path& path : paths.all()) {
      std::vector<s4u::LinkInRoute> route;
      route.reserve(path.links.size());
      for (const std::uint32_t id : path.links)
        route.emplace_back(links_[id].link);
      sg::add_one_way_route(zone, hosts_[path.src], hosts_[path.dst], route);
    }
    zone->seal();
    sg::on_comm_completion([this](const s4u::Activity& comm) { end_flow(comm); });
  }

  void start_flow(std::uint32_t path_id, std::uint64_t bytes, std::uint32_t tag) {
    const Path& path = paths_.all()[path_id];
    count_flow(path, 1);
    const s4u::CommPtr comm = s4u::Comm::sendto_async(hosts_[path.src], hosts_[path.dst], bytes);
    flows_.push_back({comm, &path, tag, s4u::Engine::get_clock() + static_cast<double>(bytes) / path.bandwidth_Bps});
  }

  double earliest_end() const {
    double earliest = std::numeric_limits<double>::infinity();
    for (const Flow& flow : flows_)
      earliest = std::min(earliest, flow.earliest_end_s);
    return earliest;
  }

  void set_alarm(double time) {
    if (alarm_ != nullptr)
      alarm_->remove();
    alarm_ = sg::Timer::set(std::max(time, s4u::Engine::get_clock()), [this] { ring(); });
  }

  void run(Wake wake) {
    wake_ = std::move(wake);
    set_alarm(0);
    engine_.run();
    if (failure_)
      std::rethrow_exception(failure_);
  }

private:
  struct LinkState {
    s4u::Link* link = nullptr;
    double alone_Bps = 0;
    double duplex = 1;
    LinkState* opposite = nullptr;
    std::vector<LinkState*> slows{};
    int flows = 0;
    bool slowed = false;

    void update_bandwidth() {
      if (opposite == nullptr || flows == 0 || slowed == (opposite->flows > 0))
        return;
      slowed = !slowed;
      link->set_bandwidth(slowed ? alone_Bps * duplex : alone_Bps);
    }
  };

  struct Flow {
    s4u::CommPtr comm;
    const Path* path;
    std::uint32_t tag;
    double earliest_end_s;
  };

  void count_flow(const Path& path, int change) {
    for (const std::uint32_t id : path.links)
      links_[id].flows += change;
    for (const std::uint32_t id : path.links) {
      links_[id].update_bandwidth();
      std::ranges::for_each(links_[id].slows, &LinkState::update_bandwidth);
    }
  }

  /// SimGrid still uses the comm after this signal, so the rest waits for an alarm at the same instant.
  void end_flow(const s4u::Activity& comm) {
    const auto flow = std::ranges::find_if(flows_, [&](const Flow& other) { return other.comm.get() == &comm; });
    if (flow == flows_.end())
      return;
    ended_.push_back(std::move(*flow));
    flows_.erase(flow);
    set_alarm(0);
  }

  void ring() {
    alarm_ = nullptr;
    tags_.clear();
    for (const Flow& flow : ended_) {
      count_flow(*flow.path, -1);
      tags_.push_back(flow.tag);
    }
    ended_.clear();
    try {
      if (!failure_)
        wake_(tags_);
    } catch (...) {
      failure_ = std::current_exception(); // SimGrid's loop is not written to be unwound.
    }
  }

  s4u::Engine& engine_;
  const Paths& paths_;
  std::vector<s4u::Host*> hosts_;
  std::vector<LinkState> links_;
  std::vector<Flow> flows_;
  std::vector<Flow> ended_;
  std::vector<std::uint32_t> tags_;
  sg::Timer* alarm_ = nullptr;
  Wake wake_;
  std::exception_ptr failure_;
};

Network::Network(const Platform& platform, const Paths& paths) : state_(std::make_unique<State>(platform, paths)) {}

Network::~Network() = default;

double Network::clock() const {
  return s4u::Engine::get_clock();
}

void Network::start_flow(std::uint32_t path, std::uint64_t bytes, std::uint32_t tag) {
  state_->start_flow(path, bytes, tag);
}

double Network::earliest_end() const {
  return state_->earliest_end();
}

void Network::set_alarm(double time) {
  state_->set_alarm(time);
}

void Network::run(Wake wake) {
  state_->run(std::move(wake));
}

} // namespace nodetwin

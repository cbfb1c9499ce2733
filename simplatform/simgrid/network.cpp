#include "simplatform/simgrid/network.hpp"

#include "simplatform/simgrid/links.hpp"

#include <algorithm>
#include <csignal>
#include <limits>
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
  State(const Platform& platform, const Paths& paths)
      : engine_(start_quiet_engine()), paths_(paths), zone_(sg::add_zone(engine_, "nodetwin")),
        links_(platform, zone_) {
    for (const std::string& node : paths.nodes())
      hosts_.push_back(sg::add_host(zone_, node, 1));
    for (const Path& path : paths.all())
      sg::add_one_way_route(zone_, hosts_[path.src], hosts_[path.dst], links_.route(path));
    zone_->seal();
    sg::on_comm_completion([this](const s4u::Activity& comm) { end_flow(comm); });
  }

  void start_flow(std::uint32_t path_id, std::uint64_t bytes, std::uint32_t tag) {
    const Path& path = paths_.all()[path_id];
    links_.restore(path);
    const s4u::CommPtr comm = s4u::Comm::sendto_async(hosts_[path.src], hosts_[path.dst], bytes);
    links_.count_flow(path, 1);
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
  struct Flow {
    s4u::CommPtr comm;
    const Path* path;
    std::uint32_t tag;
    double earliest_end_s;
  };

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
      links_.count_flow(*flow.path, -1);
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
  s4u::NetZone* zone_;
  DuplexLinks links_;
  std::vector<s4u::Host*> hosts_;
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

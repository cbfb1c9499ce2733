#include "tests/calibrator/double.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <random>
#include <sys/mman.h>
#include <unordered_map>
#include <utility>

namespace nodetwin::testing {

namespace {

/// The hidden machine. It shares no code with the fit or the simulator.
class World {
public:
  struct Job {
    std::size_t src;
    std::size_t dst;
    TruePath path;
    double issued_s;
    double bytes;
    double ready_s = 0;
    double rate = 0;
    bool has_engine = false;
  };
  struct Line {
    std::deque<Job> jobs;
    bool unseen_end = false;
  };

  World(Truth hidden, std::shared_ptr<Footprint> used) : truth(std::move(hidden)), footprint(std::move(used)) {}

  Buffer allocate(std::size_t node, std::uint64_t bytes, bool pageable) {
    void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    homes_[address] = {node, pageable};
    const bool on_gpu = node >= truth.cores.size();
    footprint->ram_bytes += on_gpu ? 0 : bytes;
    footprint->largest_gpu_bytes = std::max(footprint->largest_gpu_bytes, on_gpu ? bytes : 0);
    return {{address, [this, bytes](void* memory) { homes_.erase(memory), munmap(memory, bytes); }}, bytes, on_gpu};
  }

  void copy(Line& line, Place dst, Place src, std::uint64_t bytes) {
    const auto from = homes_.find(src.handle);
    const auto to = homes_.find(dst.handle);
    // Bytes really move only around the calibrator's checks, which come from memory of its own.
    const bool checking = from == homes_.end() || to == homes_.end();
    if (const std::uint64_t edge = std::min<std::uint64_t>(bytes, 4096);
        std::exchange(checked_last_, checking) || checking)
      for (const std::uint64_t offset : {std::uint64_t{0}, bytes - edge})
        std::memcpy((dst + offset).address(), (src + offset).address(), edge);
    if (checking)
      return;
    Job job{from->second.first, to->second.first, truth.path(from->second.first, to->second.first), now,
            static_cast<double>(bytes)};
    if (src.on_device != dst.on_device && (from->second.second || to->second.second))
      job.path.bandwidth_Bps /= truth.pageable_slowdown;
    const double factor = std::exp(truth.noise * normal_(random_)) * (happens(truth.outliers) ? 500 : 1);
    job.path.latency_s *= factor;
    job.bytes *= factor;
    if (line.jobs.empty())
      busy_.push_back(&line);
    line.jobs.push_back(job);
    for (const double until = now + 1e-6; now < until;) // The call itself takes time.
      step(until);
  }

  bool poll(Line& line) {
    if (!line.jobs.empty() && unseen_ends_ == 0)
      step(INFINITY);
    unseen_ends_ -= std::exchange(line.unseen_end, false) ? 1 : 0;
    return line.jobs.empty();
  }

  void wait(Line& line) {
    while (!line.jobs.empty())
      step(INFINITY);
    poll(line);
  }

  std::size_t home_of(const Buffer& buffer) const { return homes_.at(buffer.handle.get()).first; }

  double read_clock() {
    clock_error_s_ -= truth.clock_faults > 0 && happens(truth.clock_faults) ? 1 : 0;
    return now + clock_error_s_;
  }

  const Truth truth;
  const std::shared_ptr<Footprint> footprint;
  std::size_t bound = 0;
  double now = 0;

private:
  bool happens(double chance) { return std::generate_canonical<double, 24>(random_) < chance; }

  void start_jobs() {
    for (Line* line : busy_) {
      Job& job = line->jobs.front();
      if (job.has_engine || (truth.queues && std::ranges::any_of(busy_, [&](const Line* other) {
                               const Job& rival = other->jobs.front();
                               return rival.has_engine && rival.src == job.src && rival.dst == job.dst;
                             })))
        continue;
      job.has_engine = true;
      // Three quarters of the latency pass while a copy waits.
      job.ready_s = std::max(now, job.issued_s + 0.75 * job.path.latency_s) + 0.25 * job.path.latency_s;
    }
  }

  /// Water-filling: all rates rise together, and each stops when its path or one of its links is full.
  void share(const std::vector<Job*>& moving) const {
    std::vector<std::pair<double, std::vector<Job*>>> limits;
    for (Job* job : moving) {
      job->rate = 0;
      const bool opposed = std::ranges::any_of(
          moving, [&](const Job* other) { return other != job && other->src == job->dst && other->dst == job->src; });
      auto& [room, users] =
          limits.emplace_back(job->path.bandwidth_Bps * (opposed ? job->path.duplex : 1), std::vector<Job*>{});
      std::ranges::copy_if(moving, std::back_inserter(users),
                           [&](const Job* other) { return other->src == job->src && other->dst == job->dst; });
    }
    for (const TrueLink& link : truth.links)
      std::ranges::copy_if(moving,
                           std::back_inserter(limits.emplace_back(link.capacity_Bps, std::vector<Job*>{}).second),
                           [&](const Job* job) { return link.carries(job->src, job->dst); });
    while (true) {
      std::erase_if(limits, [](const auto& limit) { return limit.second.empty(); });
      if (limits.empty())
        return;
      const auto each = [](const auto& limit) { return limit.first / static_cast<double>(limit.second.size()); };
      const auto tightest = std::ranges::min(limits, {}, each);
      for (Job* job : tightest.second) {
        job->rate = each(tightest);
        for (auto& [room, users] : limits)
          room -= job->rate * static_cast<double>(std::erase(users, job));
      }
    }
  }

  /// Goes to the next event, or to `until`.
  void step(double until) {
    start_jobs();
    std::vector<Job*> moving;
    for (Line* line : busy_)
      if (Job& job = line->jobs.front(); job.has_engine && job.ready_s <= now)
        moving.push_back(&job);
      else if (job.has_engine)
        until = std::min(until, job.ready_s);
    if (moving.size() == 1)
      moving.front()->rate = moving.front()->path.bandwidth_Bps;
    else
      share(moving);
    for (const Job* job : moving)
      until = std::min(until, now + job->bytes / job->rate);
    for (Job* job : moving)
      job->bytes = now + job->bytes / job->rate <= until ? -1 : job->bytes - job->rate * (until - now);
    now = until;
    std::erase_if(busy_, [&](Line* line) {
      if (line->jobs.front().bytes < 0)
        line->jobs.pop_front();
      if (line->jobs.empty() && !std::exchange(line->unseen_end, true))
        ++unseen_ends_;
      return line->jobs.empty();
    });
  }

  std::unordered_map<void*, std::pair<std::size_t, bool>> homes_;
  std::vector<Line*> busy_;
  int unseen_ends_ = 0;
  bool checked_last_ = false;
  double clock_error_s_ = 0;
  std::minstd_rand random_{7};
  std::normal_distribution<double> normal_;
};

class DoubleStream final : public Stream {
public:
  explicit DoubleStream(World& world) : world_(world) {}
  void copy(Place dst, Place src, std::uint64_t bytes) override { world_.copy(line_, dst, src, bytes); }
  bool done() override { return world_.poll(line_); }
  void wait() override { world_.wait(line_); }

private:
  World& world_;
  World::Line line_;
};

/// A kernel waits for its stream, and holds the host while it runs. The first float call of each takes 0.1 s more.
class DoubleKernels final : public TileKernels {
public:
  explicit DoubleKernels(World& world) : world_(world) {}
  void launch(Stream& stream, const TileCall& call) override {
    stream.wait();
    const bool first = !std::exchange(called_.at(static_cast<std::size_t>(call.kernel)), true);
    world_.now += std::pow(call.order, 3) / world_.truth.kernel_flops + (first ? 0.1 : 0);
  }

private:
  World& world_;
  std::array<bool, 7> called_{};
};

class DoubleGpu final : public Device {
public:
  DoubleGpu(std::shared_ptr<World> world, std::size_t number)
      : world_(std::move(world)), node_(world_->truth.cores.size() + number) {
    const TrueGpu& gpu = world_->truth.gpus[number];
    node = {.name = gpu.name.empty() ? host_name(HostKind::Cuda, number) : gpu.name,
            .model = "double",
            .memory_bytes = world_->truth.gpu_bytes,
            .pci = gpu.pci.empty() ? std::to_string(number) : gpu.pci};
    family = to_string(host_kind(node.name));
  }
  std::uint64_t room() override { return node.memory_bytes; }
  Buffer allocate(std::uint64_t bytes) override { return world_->allocate(node_, bytes, false); }
  Buffer allocate_host(std::uint64_t bytes, MemoryKind /*kind*/) override {
    return world_->allocate(world_->truth.pins_on.value_or(world_->bound), bytes, false);
  }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<DoubleStream>(*world_); }
  bool enable_peer(Device& peer) override { return world_->truth.peer_access && peer.family == family; }
  std::unique_ptr<TileKernels> tile_kernels(Warnings& /*warnings*/) override {
    return std::make_unique<DoubleKernels>(*world_);
  }

private:
  std::shared_ptr<World> world_;
  std::size_t node_;
};

class DoubleSystem final : public System {
public:
  explicit DoubleSystem(std::shared_ptr<World> world) : world_(std::move(world)) {}
  SystemLayout layout() const override {
    SystemLayout layout{.processor = "double"};
    std::uint32_t core = 0;
    for (const std::size_t cores : world_->truth.cores) {
      layout.rams.push_back({host_name(HostKind::Ram, layout.rams.size()), "double", std::uint64_t{64} << 30U});
      std::generate_n(std::back_inserter(layout.rams.back().cores), cores, [&] { return core++; });
    }
    return layout;
  }
  void locate(MeasuredNode& device) const override {
    const TrueGpu& gpu = world_->truth.gpus.at(std::stoul(device.pci));
    device.near = host_name(HostKind::Ram, gpu.near);
    device.bridges = gpu.bridges;
    device.link_Bps = world_->truth.link_Bps;
  }
  std::vector<PciDevice> pci_devices() const override { return {}; }
  std::vector<std::size_t> rams_holding(const Buffer& buffer) const override { return {world_->home_of(buffer)}; }
  bool bind(std::optional<std::size_t> ram) override {
    world_->bound = ram.value_or(0);
    world_->footprint->bound = ram.has_value();
    return true;
  }
  Buffer allocate(std::uint64_t bytes) override { return world_->allocate(world_->bound, bytes, true); }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<DoubleStream>(*world_); }
  std::unique_ptr<TileKernels> tile_kernels(Warnings& /*warnings*/) override { return nullptr; }
  double now() override { return world_->read_clock(); }

private:
  std::shared_ptr<World> world_;
};

} // namespace

Machine make_double(const Truth& truth, const std::shared_ptr<Footprint>& footprint) {
  const auto world = std::make_shared<World>(truth, footprint);
  Discovery found;
  for (std::size_t number = 0; number < truth.gpus.size(); ++number)
    found.devices.push_back(std::make_unique<DoubleGpu>(world, number));
  return {std::make_unique<DoubleSystem>(world), std::move(found)};
}

} // namespace nodetwin::testing

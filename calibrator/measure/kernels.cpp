#include "calibrator/measure/kernels.hpp"

#include "calibrator/measure/bench.hpp"
#include "simplatform/base/statistics.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

namespace nodetwin {

namespace {

struct KernelShape {
  TileKernel kernel;
  std::string_view name;
  std::uint64_t tiles;
  double cubic_flops;  ///< Times the order cubed.
  double square_flops; ///< Times the order squared.
};

/// In the order in which a factorisation first calls them, because a first call also loads what later kernels share.
constexpr std::array<KernelShape, 7> kernel_shapes{{{TileKernel::Potrf, "potrf", 1, 1.0 / 3, 0},
                                                    {TileKernel::Trsm, "trsm", 2, 1, 0},
                                                    {TileKernel::Syrk, "syrk", 2, 1, 0},
                                                    {TileKernel::Gemm, "gemm", 3, 2, 0},
                                                    {TileKernel::Getrf, "getrf", 1, 2.0 / 3, 0},
                                                    {TileKernel::Stencil, "stencil", 6, 0, 9},
                                                    {TileKernel::Scal, "scal", 1, 0, 1}}};

constexpr StoppingRule kernel_rule{.min_rounds = 3, .max_rounds = 15, .precision = 0.002, .budget_s = 0.1};
/// Calls are queued back to back for about this long, so that the cost of waiting for them does not count.
constexpr double batch_s = 2e-3;
constexpr std::uint64_t tile_budget = 768 * MiB;

/// The identity plus small random numbers: it can be factored, solved with and updated again and again.
template <class Real>
void fill_tile(void* address, int order) {
  auto* cells = static_cast<Real*>(address);
  std::minstd_rand random(1);
  const double scale = 2e-5 / order / std::minstd_rand::max();
  std::generate_n(cells, order * order,
                  [&] { return static_cast<Real>(static_cast<double>(random()) * scale - 1e-5 / order); });
  for (int row = 0; row < order; ++row)
    cells[row * (order + 1)] = 1;
}

/// A core, or a device.
struct TileWorker {
  std::string name;
  Device* device;
  std::unique_ptr<TileKernels> kernels;
};

class TileTimer {
public:
  TileTimer(System& system, const TileWorker& worker) : system_(system), worker_(worker) {}

  /// Adds one sample to each model, which are in the order of kernel_shapes.
  void measure(int order, bool is_double, std::vector<KernelModel>& models) {
    const std::uint64_t tile = static_cast<std::uint64_t>(order) * order * (is_double ? 8 : 4);
    Device* device = worker_.device;
    const std::uint64_t room =
        device != nullptr ? std::min(tile_budget, device->room() / 2) : tile_budget - std::min(tile, tile_budget);
    const std::uint64_t tiles = std::min<std::uint64_t>(6, room / tile);
    if (tiles == 0)
      return;
    const Buffer pristine = system_.allocate(tile);
    (is_double ? fill_tile<double> : fill_tile<float>)(pristine.handle.get(), order);
    const Buffer memory = device != nullptr ? device->allocate(tiles * tile) : system_.allocate(tiles * tile);
    const std::unique_ptr<Stream> stream = device != nullptr ? device->open_stream() : system_.open_stream();
    for (std::size_t index = 0; index < kernel_shapes.size(); ++index) {
      const KernelShape& shape = kernel_shapes.at(index);
      if (shape.tiles > tiles)
        continue;
      for (std::uint64_t part = 0; part < shape.tiles; ++part)
        stream->copy(Place::in(memory, part * tile), Place::in(pristine), tile);
      stream->wait();
      const TileCall call{shape.kernel, is_double, order, Place::in(memory),
                          Place::in(memory, (shape.tiles - 1) * tile)};
      const double first_s = run(*stream, call, 1);
      const Timing each = time_calls(*stream, call, first_s);
      KernelModel& model = models.at(index);
      if (model.history.empty())
        model.first_call_s = significant(std::max(0.0, first_s - each.median_s), 3);
      model.history.push_back({.bytes = shape.tiles * tile,
                               .flops = std::round((shape.cubic_flops * order + shape.square_flops) * order * order),
                               .mean_s = each.median_s,
                               .deviation_s = significant(each.deviation() * each.median_s, 3),
                               .count = each.samples});
    }
  }

private:
  double run(Stream& stream, const TileCall& call, int calls) {
    const double start = system_.now();
    for (int made = 0; made < calls; ++made)
      worker_.kernels->launch(stream, call);
    stream.wait();
    return system_.now() - start;
  }

  Timing time_calls(Stream& stream, const TileCall& call, double first_s) {
    const double alone_s = worker_.device != nullptr ? run(stream, call, 1) : first_s;
    const auto calls = static_cast<int>(std::clamp(batch_s / std::max(alone_s, 1e-9), 1.0, 200.0));
    const Probe batch = [&] {
      const double all_s = run(stream, call, calls);
      return std::vector{all_s, all_s / calls};
    };
    return sample({batch}, kernel_rule).front().back();
  }

  System& system_;
  const TileWorker& worker_;
};

/// A kernel's float and double forms load much of the same code, and only the one measured first paid for it.
void share_first_calls(std::vector<KernelModel>& models, const std::string& worker) {
  for (KernelModel& model : models)
    for (const KernelModel& other : models)
      if (model.device == worker && other.device == worker && model.kernel.substr(1) == other.kernel.substr(1))
        model.first_call_s = std::max(model.first_call_s, other.first_call_s);
}

std::vector<TileWorker> tile_workers(Machine& machine, Warnings& warnings) {
  std::vector<TileWorker> workers;
  workers.push_back({"CPU", nullptr, machine.system().tile_kernels(warnings)});
  std::map<HostKind, std::string> usual_models;
  for (const auto& device : machine.devices()) {
    const MeasuredNode& node = device->node;
    const HostKind kind = host_kind(node.name);
    // The first device stands for its kind, and one of another model for itself.
    const auto [usual, is_first] = usual_models.emplace(kind, node.model);
    if (is_first || usual->second != node.model)
      workers.push_back(
          {is_first ? std::string(to_string(kind)) : node.name, device.get(), device->tile_kernels(warnings)});
  }
  std::erase_if(workers, [](const TileWorker& worker) { return !worker.kernels; });
  return workers;
}

} // namespace

std::string kernel_name(TileKernel kernel, bool is_double) {
  return fmt::format("{}{}", is_double ? 'd' : 's',
                     std::ranges::find(kernel_shapes, kernel, &KernelShape::kernel)->name);
}

std::vector<KernelModel> measure_kernels(Machine& machine, const std::vector<int>& orders, const Progress& progress,
                                         Warnings& warnings) {
  Binding binding(machine);
  std::vector<KernelModel> all;
  for (const TileWorker& worker : tile_workers(machine, warnings)) {
    binding.move_to(worker.device != nullptr ? worker.device->node.near : "RAM");
    // The first size gives the cost of a first call.
    std::vector<int> sizes = orders.empty() ? std::vector{1024, 256, 512, 960, 1536, 2048} : orders;
    if (orders.empty() && worker.device != nullptr)
      sizes.insert(sizes.end(), {3072, 4096});
    TileTimer timer(machine.system(), worker);
    double done = 0;
    for (const bool is_double : {false, true}) {
      std::vector<KernelModel> models;
      models.reserve(kernel_shapes.size());
      for (const KernelShape& shape : kernel_shapes)
        models.push_back({kernel_name(shape.kernel, is_double), worker.name});
      for (const int order : sizes) {
        progress("kernels on " + worker.name, done++ / 2 / static_cast<double>(sizes.size()));
        timer.measure(order, is_double, models);
      }
      for (KernelModel& model : models) {
        std::ranges::sort(model.history, {}, &KernelSample::bytes);
        fit_regressions(model);
        if (!model.history.empty())
          all.push_back(std::move(model));
      }
    }
    share_first_calls(all, worker.name);
  }
  return all;
}

void merge_models(KernelModels& kernels, const std::vector<KernelModel>& measured) {
  for (const KernelModel& model : measured) {
    std::erase_if(kernels.models,
                  [&](const KernelModel& old) { return old.kernel == model.kernel && old.device == model.device; });
    kernels.models.push_back(model);
  }
}

} // namespace nodetwin

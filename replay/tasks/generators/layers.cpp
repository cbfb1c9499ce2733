#include "replay/tasks/generators/tiled.hpp"

namespace nodetwin {

/// Inference with the weights in RAM: each layer multiplies the activations by a tile of weights of its own. The first
/// `resident` layers' weights stay on the GPU.
void generate_offload(Tiled& tiled) {
  const int layers = tiled.count_option("layers", tiled.tiles);
  const int steps = tiled.count_option("steps", 1);
  const int batch = tiled.count_option("batch", 1);
  const int resident = tiled.option("resident").value_or("0") == "0" ? 0 : tiled.count_option("resident", 0);
  const PlaceId device = tiled.builder.place(canonical_host_name(tiled.option("on").value_or("CUDA0")));
  const std::uint32_t gemm = tiled.kernel("gemm", 3, 2);
  tiled.expect_tasks(1.0 * layers * steps * batch);
  const DataId weights = tiled.add_matrix("W", layers, 1);
  for (int layer = 0; layer < std::min(resident, layers); ++layer) {
    tiled.builder.data(weights + layer).home = device;
    tiled.builder.data(weights + layer).is_resident = true;
  }
  std::array<DataId, 2> activations{tiled.add_matrix("X", batch, 1), tiled.add_matrix("Y", batch, 1)};
  for (int step = 0; step < steps; ++step)
    for (int layer = 0; layer < layers; ++layer, std::swap(activations[0], activations[1]))
      for (int part = 0; part < batch; ++part)
        tiled.add(
            "gemm", {.type = gemm, .on = device},
            {{weights + layer, Mode::Read}, {activations[0] + part, Mode::Read}, {activations[1] + part, Mode::Write}},
            layer, part, step);
}

} // namespace nodetwin

#include "replay/tasks/generators/tiled.hpp"

namespace nodetwin {

/// On a torus of tiles: each step writes every tile of one grid from the same tile of the other and its four
/// neighbours.
void generate_stencil(Tiled& tiled) {
  const int size = tiled.tiles;
  const int steps = tiled.count_option("steps", 10);
  const std::uint32_t stencil = tiled.kernel("stencil", 6, 9, 2);
  tiled.expect_tasks(1.0 * size * size * steps);
  std::array<DataId, 2> grids{tiled.add_matrix("U", size, size), tiled.add_matrix("V", size, size)};
  for (int step = 0; step < steps; ++step, std::swap(grids[0], grids[1])) {
    const auto in = [&](int row, int column) {
      return Access{grids[0] + (row + size) % size * size + (column + size) % size, Mode::Read};
    };
    for (int m = 0; m < size; ++m)
      for (int n = 0; n < size; ++n)
        tiled.add(
            "stencil", {.type = stencil},
            {in(m, n), in(m - 1, n), in(m + 1, n), in(m, n - 1), in(m, n + 1), {grids[1] + m * size + n, Mode::Write}},
            m, n, step);
  }
}

/// The same stencil as it is written for several GPUs: a tile reads only its neighbours' edges. With `gpus`, each has a
/// block of rows.
void generate_halo(Tiled& tiled) {
  const int size = tiled.tiles;
  const int steps = tiled.count_option("steps", 10);
  const int gpus = tiled.option("gpus") ? tiled.count_option("gpus", 1) : 0;
  const std::uint32_t stencil = tiled.kernel("stencil", 2, 9, 2);
  tiled.expect_tasks(1.0 * size * size * steps);
  std::array<DataId, 2> grids{tiled.add_matrix("U", size, size), tiled.add_matrix("V", size, size)};
  std::vector<DataId> edges;
  for (int index = 0; index < 2 * size * size; ++index)
    for (const char* side : {"north", "south", "west", "east"})
      edges.push_back(tiled.add_edge(fmt::format("{}_{}", index < size * size ? "U" : "V", side), index / size % size,
                                     index % size));
  enum Side : std::uint8_t { North, South, West, East };
  const auto edge = [&](DataId grid, int row, int column, Side side) {
    return edges[4 * (grid + (row + size) % size * size + (column + size) % size) + side];
  };
  for (int step = 0; step < steps; ++step, std::swap(grids[0], grids[1]))
    for (int m = 0; m < size; ++m) {
      const auto [from, to] = grids;
      const PlaceId owner =
          gpus == 0 ? 0 : tiled.builder.place(host_name(HostKind::Cuda, static_cast<std::size_t>(m) * gpus / size));
      for (int n = 0; n < size; ++n)
        tiled.add("stencil", {.type = stencil, .on = owner},
                  {{from + m * size + n, Mode::Read},
                   {to + m * size + n, Mode::Write},
                   {edge(from, m - 1, n, South), Mode::Read},
                   {edge(from, m + 1, n, North), Mode::Read},
                   {edge(from, m, n - 1, East), Mode::Read},
                   {edge(from, m, n + 1, West), Mode::Read},
                   {edge(to, m, n, North), Mode::Write},
                   {edge(to, m, n, South), Mode::Write},
                   {edge(to, m, n, West), Mode::Write},
                   {edge(to, m, n, East), Mode::Write}},
                  m, n, step);
    }
}

/// A hand-written GPU loop: each tile is uploaded, scaled and downloaded, on streams taken in turn.
void generate_pipeline(Tiled& tiled) {
  const int chunks = tiled.tiles;
  const int streams = tiled.count_option("streams", 2);
  const PlaceId device = tiled.builder.place(canonical_host_name(tiled.option("on").value_or("CUDA0")));
  const PlaceId ram = tiled.builder.place("RAM");
  const std::uint32_t scal = tiled.kernel("scal", 1, 1, 2);
  tiled.expect_tasks(3.0 * chunks);
  tiled.add_matrix("X", chunks, 1);
  for (int index = 0; index < chunks; ++index) {
    const auto stream = static_cast<std::uint32_t>(1 + index % streams);
    const auto chunk = static_cast<DataId>(index);
    tiled.add("upload", {.kind = TaskKind::Copy, .stream = stream, .on = device}, {{chunk, Mode::Read}}, index);
    tiled.add("scal", {.stream = stream, .type = scal, .on = device}, {{chunk, Mode::ReadWrite}}, index);
    tiled.add("download", {.kind = TaskKind::Copy, .stream = stream, .on = ram}, {{chunk, Mode::Read}}, index);
    if (index >= streams)
      tiled.builder.add_dependency(3 * (chunk - streams) + 2, 3 * chunk);
  }
}

} // namespace nodetwin

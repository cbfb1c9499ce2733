#include "replay/tasks/generators/tiled.hpp"

namespace nodetwin {

/// Right-looking, on the lower triangle, with the priorities and hints of StarPU's example.
void generate_cholesky(Tiled& tiled) {
  const int size = tiled.tiles;
  const std::uint32_t potrf = tiled.kernel("potrf", 1, 1.0 / 3);
  const std::uint32_t trsm = tiled.kernel("trsm", 2, 1);
  const std::uint32_t syrk = tiled.kernel("syrk", 2, 1);
  const std::uint32_t gemm = tiled.kernel("gemm", 3, 2);
  tiled.expect_tasks(size * (size + 1.0) * (size + 2.0) / 6);
  for (int row = 0; row < size; ++row)
    for (int column = 0; column <= row; ++column)
      tiled.add_tile("A", row, column);
  const auto tile = [](int row, int column) { return static_cast<DataId>(row * (row + 1) / 2 + column); };
  const auto in = [&](int row, int column) { return Access{tile(row, column), Mode::Read}; };
  const auto out = [&](int row, int column) { return Access{tile(row, column), Mode::ReadWrite}; };

  for (int k = 0; k < size; ++k) {
    const int base = 2 * size - 2 * k;
    tiled.add("potrf", {.type = potrf, .priority = base}, {out(k, k)}, k);
    for (int m = k + 1; m < size; ++m)
      tiled.add("trsm", {.type = trsm, .priority = base - m}, {in(k, k), out(m, k)}, m, k);
    tiled.wont_use(tile(k, k), k, k);
    for (int n = k + 1; n < size; ++n) {
      tiled.add("syrk", {.type = syrk, .priority = base - n}, {in(n, k), out(n, n)}, n, k);
      for (int m = n + 1; m < size; ++m)
        tiled.add("gemm", {.type = gemm, .priority = base - m - n}, {in(m, k), in(n, k), out(m, n)}, m, n, k);
      tiled.wont_use(tile(n, k), n, k);
    }
  }
}

/// Right-looking, without pivoting, with priorities and hints like Cholesky's.
void generate_lu(Tiled& tiled) {
  const int size = tiled.tiles;
  const std::uint32_t getrf = tiled.kernel("getrf", 1, 2.0 / 3);
  const std::uint32_t trsm = tiled.kernel("trsm", 2, 1);
  const std::uint32_t gemm = tiled.kernel("gemm", 3, 2);
  tiled.expect_tasks(size * (size + 1.0) * (2.0 * size + 1) / 6);
  tiled.add_matrix("A", size, size);
  const auto tile = [&](int row, int column) { return static_cast<DataId>(row * size + column); };
  const auto in = [&](int row, int column) { return Access{tile(row, column), Mode::Read}; };
  const auto out = [&](int row, int column) { return Access{tile(row, column), Mode::ReadWrite}; };

  for (int k = 0; k < size; ++k) {
    const int base = 2 * size - 2 * k;
    tiled.add("getrf", {.type = getrf, .priority = base}, {out(k, k)}, k);
    for (int m = k + 1; m < size; ++m) {
      tiled.add("trsm", {.type = trsm, .priority = base - m}, {in(k, k), out(m, k)}, m, k);
      tiled.add("trsm", {.type = trsm, .priority = base - m}, {in(k, k), out(k, m)}, k, m);
    }
    tiled.wont_use(tile(k, k), k, k);
    for (int n = k + 1; n < size; ++n) {
      for (int m = k + 1; m < size; ++m)
        tiled.add("gemm", {.type = gemm, .priority = base - m - n}, {in(m, k), in(k, n), out(m, n)}, m, n, k);
      tiled.wont_use(tile(k, n), k, n);
    }
    for (int m = k + 1; m < size; ++m)
      tiled.wont_use(tile(m, k), m, k);
  }
}

/// C += A B.
void generate_gemm(Tiled& tiled) {
  const int size = tiled.tiles;
  const int depth = tiled.count_option("depth", size);
  const std::uint32_t gemm = tiled.kernel("gemm", 3, 2);
  tiled.expect_tasks(1.0 * size * size * depth);
  const DataId a = tiled.add_matrix("A", size, depth);
  const DataId b = tiled.add_matrix("B", depth, size);
  const DataId c = tiled.add_matrix("C", size, size);
  for (int m = 0; m < size; ++m)
    for (int n = 0; n < size; ++n)
      for (int k = 0; k < depth; ++k)
        tiled.add(
            "gemm", {.type = gemm},
            {{a + m * depth + k, Mode::Read}, {b + k * size + n, Mode::Read}, {c + m * size + n, Mode::ReadWrite}}, m,
            n, k);
}

} // namespace nodetwin

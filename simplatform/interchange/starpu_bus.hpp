#pragma once

#include "simplatform/formats/tsv.hpp"

/// The text files of StarPU's bus/ folder, from 1.1 to master.
namespace nodetwin {

/// What HOST.config counts. Matrices list the NUMA nodes, the CUDA and OpenCL devices, then the others.
struct StarpuLayout {
  std::size_t cores = 0;
  std::size_t numa = 1;
  std::size_t cuda = 0;
  std::size_t opencl = 0;
  std::size_t others = 0; ///< MIC, HIP, FPGA...: nodetwin has no such hosts.

  std::vector<std::string> nodes() const;
};

StarpuLayout read_starpu_config(const Text& text);
std::string write_starpu_config(const StarpuLayout& layout);

/// The layout of a matrix that has no .config beside it. Only recent headers name the kinds; otherwise all nodes but
/// the first count as CUDA devices, with a warning.
StarpuLayout infer_starpu_layout(const Text& matrix, Warnings& warnings);

Matrix read_starpu_matrix(const Text& text, Quantity quantity, const StarpuLayout& layout);
std::string write_starpu_matrix(const Matrix& matrix, Quantity quantity);

/// Old files rank cores and later ones NUMA nodes: the other list stays empty.
std::vector<Affinity> read_starpu_affinity(const Text& text, const StarpuLayout& layout);
/// A row for each device of `layout`; NUMA nodes that `affinity` does not rank come last.
std::string write_starpu_affinity(const std::vector<Affinity>& affinity, const StarpuLayout& layout);

/// A line of one of StarPU's files, split into words, without its comment.
struct StarpuRow {
  Location where{};
  std::vector<std::string_view> words{};
};

/// The lines that hold more than a comment. They point into `text`.
std::vector<StarpuRow> starpu_rows(const Text& text);

} // namespace nodetwin

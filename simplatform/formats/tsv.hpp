#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/matrices.hpp"

/// bandwidth.tsv, latency.tsv and affinity.tsv. The readers take any usual separator, letter case and row order.
namespace nodetwin {

enum class Quantity : std::uint8_t { Bandwidth, Latency };

/// The header's first cell is the unit; the others name the destinations.
Matrix read_matrix_tsv(const Text& text, Quantity quantity);
std::string write_matrix_tsv(const Matrix& matrix, Quantity quantity);

std::vector<Affinity> read_affinity_tsv(const Text& text);
std::string write_affinity_tsv(const std::vector<Affinity>& affinity);

} // namespace nodetwin

#include "replay/stand_ins/cublas/blas/routine.hpp"

#include <cmath>

namespace nodetwin::live::blas {

BlasWork sized_work(std::string_view routine, cudaDataType type, Size m, Size n, Size k, Size batch) {
  BlasWork work = work_on(routine, type);
  work.m = static_cast<double>(m);
  work.n = static_cast<double>(n);
  work.k = static_cast<double>(k);
  work.batch = static_cast<double>(batch);
  return work;
}

Access matrix_access(const Operand& matrix, Size rows, Size columns, double passes, double copies) {
  const double numbers = copies * static_cast<double>(rows) * static_cast<double>(columns);
  return {matrix.address, numbers * bytes_in(matrix.type), passes};
}

Access vector_access(const Operand& vector, Size length, double passes, double copies) {
  // Memory is read in sectors, so the gaps of an increment are read too.
  constexpr double sector_bytes = 32;
  const double step_bytes = std::abs(static_cast<double>(vector.step)) * bytes_in(vector.type);
  return {vector.address, copies * static_cast<double>(length) * std::min(step_bytes, sector_bytes), passes};
}

} // namespace nodetwin::live::blas

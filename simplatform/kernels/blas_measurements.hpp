#pragma once

#include "simplatform/kernels/blas_work.hpp"

#include <vector>

namespace nodetwin {

/// A line that tests/benchmarks/cublas_times.cpp has printed.
struct MeasuredBlasCall {
  BlasWork work;
  double seconds = 0;
  double launches = 0;
};

/// Throws InputError.
std::vector<MeasuredBlasCall> read_blas_measurements(std::string_view text);
/// Those of platforms/cublas-h200.txt, which is built into the program.
const std::vector<MeasuredBlasCall>& shipped_blas_measurements();

/// The call as it is measured: on operands without gaps, which no other call has pushed out of the cache.
BlasWork as_measured(BlasWork work);

} // namespace nodetwin

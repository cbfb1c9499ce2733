#include "simplatform/kernels/blas_measurements.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <algorithm>
#include <numeric>

namespace nodetwin {

namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
// NOLINTNEXTLINE(modernize-avoid-c-arrays): a string_view would count its length while compiling.
const char shipped_measurements[] =
#include "cublas_h200.inc"
    ;
#pragma GCC diagnostic pop

struct MeasuredType {
  std::string_view name;
  BlasWork work;
};

constexpr auto measured_types = std::to_array<MeasuredType>({
    {"fp32", {}},
    {"fp64", {.type = NumberType::Fp64, .input_bytes = 8, .output_bytes = 8}},
    {"c32", {.is_complex = true, .input_bytes = 8, .output_bytes = 8}},
    {"c64", {.type = NumberType::Fp64, .is_complex = true, .input_bytes = 16, .output_bytes = 16}},
    {"tf32", {.type = NumberType::Tf32}},
    {"fp16", {.type = NumberType::Fp16, .input_bytes = 2, .output_bytes = 2}},
    {"fp16-sums", {.type = NumberType::Fp16, .sums_in_fp16 = true, .input_bytes = 2, .output_bytes = 2}},
    {"fp16-to-fp32", {.type = NumberType::Fp16, .input_bytes = 2}},
    {"bf16", {.type = NumberType::Bf16, .input_bytes = 2, .output_bytes = 2}},
    {"int8", {.type = NumberType::Fp16, .is_int8 = true, .input_bytes = 1}},
    {"fp8", {.type = NumberType::Fp8, .input_bytes = 1, .output_bytes = 2}},
});

enum Column : std::uint8_t { Routine = 1, Type, Layout, M, N, K, Batch, Microseconds = 10, Launches, Columns };

void set_routine(BlasWork& work, std::string_view name) {
  work.adds = name.ends_with("-add");
  name = name.substr(0, name.find('-'));
  if (name == "lt")
    name = "gemm";
  if (name == "syrkx")
    name = "syrk";
  work.routine = blas_routine_named(name);
}

void set_layout(BlasWork& work, std::string_view letters) {
  const bool has_a_side = letters.front() == 'L' || letters.front() == 'R';
  work.is_on_the_right = letters.front() == 'R';
  work.transposes_first = (has_a_side ? letters.back() : letters.front()) == 'T';
  work.transposes_second = !has_a_side && letters.back() == 'T';
}

/// Each matrix of a measured product has its rows as its leading dimension.
double alignment_without_gaps(const BlasWork& work) {
  const auto columns_bytes = {work.input_bytes * (work.transposes_first ? work.k : work.m),
                              work.input_bytes * (work.transposes_second ? work.n : work.k),
                              work.output_bytes * work.m};
  auto alignment = static_cast<std::uint64_t>(BlasWork::full_alignment_bytes);
  for (const double bytes : columns_bytes)
    alignment = std::gcd(alignment, static_cast<std::uint64_t>(bytes));
  return static_cast<double>(alignment);
}

MeasuredBlasCall read_measured_call(const Line& line) {
  const Location where{"the measurements of cuBLAS", line.number};
  const std::vector<std::string_view> cells = split(line.text);
  if (cells.size() != Columns)
    throw InputError(where, "this is not a line that cublas-times prints");
  const auto* const type = std::ranges::find(measured_types, cells[Type], &MeasuredType::name);
  BlasWork work = type != measured_types.end() ? type->work : BlasWork{};
  set_routine(work, cells[Routine]);
  if (type == measured_types.end() || work.routine == blas_routines.size())
    throw InputError(where, "the routine or its type of number is not known");
  set_layout(work, cells[Layout]);
  work.m = parse_number(cells[M], where);
  work.n = parse_number(cells[N], where);
  work.k = parse_number(cells[K], where);
  work.batch = parse_number(cells[Batch], where);
  if (work.is("gemm"))
    work.alignment_bytes = alignment_without_gaps(work);
  return {as_measured(work), 1e-6 * parse_number(cells[Microseconds], where), parse_number(cells[Launches], where)};
}

} // namespace

std::vector<MeasuredBlasCall> read_blas_measurements(std::string_view text) {
  std::vector<MeasuredBlasCall> calls;
  for (const Line& line : split_lines(text))
    if (!line.text.starts_with('#'))
      calls.push_back(read_measured_call(line));
  return calls;
}

const std::vector<MeasuredBlasCall>& shipped_blas_measurements() {
  static const std::vector<MeasuredBlasCall> calls = read_blas_measurements(shipped_measurements);
  return calls;
}

BlasWork as_measured(BlasWork work) {
  const BlasRoutine& routine = work.facts();
  const double first_bytes = work.batch * work.m * work.k * work.input_bytes;
  const double second_bytes = work.batch * work.k * work.n * work.input_bytes;
  const double result_bytes = work.batch * work.m * work.n * work.output_bytes;
  const double result_passes = routine.result_passes + (work.adds ? 1 : 0);
  work.bytes = routine.first_passes * first_bytes + routine.second_passes * second_bytes + result_passes * result_bytes;
  const double result_copies = routine.result_copies + (work.adds && work.is("geam") ? 1 : 0);
  work.working_set_bytes = std::min(1.0, routine.first_passes) * first_bytes + routine.second_passes * second_bytes +
                           result_copies * result_bytes;
  return work;
}

} // namespace nodetwin

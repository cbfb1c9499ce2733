#include "replay/stand_ins/cublas/lt/product.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string_view>

namespace nodetwin::live::blas {

namespace {

/// What a compute type sums in, and what it lets cuBLAS multiply with.
struct Computing {
  enum class Units : std::uint8_t { OfInputs, Plain, Tf32 };

  cublasComputeType_t type;
  cudaDataType sum;
  Units units;
};

constexpr auto computings = std::to_array<Computing>({
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, Computing::Units::OfInputs},
    {CUBLAS_COMPUTE_16F_PEDANTIC, CUDA_R_16F, Computing::Units::Plain},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, Computing::Units::OfInputs},
    {CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F, Computing::Units::Plain},
    {CUBLAS_COMPUTE_32F_FAST_16F, CUDA_R_32F, Computing::Units::Tf32},
    {CUBLAS_COMPUTE_32F_FAST_16BF, CUDA_R_32F, Computing::Units::Tf32},
    {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, Computing::Units::Tf32},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, Computing::Units::OfInputs},
    {CUBLAS_COMPUTE_64F_PEDANTIC, CUDA_R_64F, Computing::Units::OfInputs},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, Computing::Units::OfInputs},
    {CUBLAS_COMPUTE_32I_PEDANTIC, CUDA_R_32I, Computing::Units::Plain},
});

/// CUBLAS_COMPUTE_32F_EMULATED_16BFX9 and CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT, which older headers lack.
constexpr std::array emulated_computings{78, 79};

/// The types of a product that cuBLAS documents, but for fp8 and fp4.
struct Combination {
  cudaDataType sum;
  cudaDataType inputs;
  cudaDataType output;

  bool operator==(const Combination& other) const = default;
};

constexpr auto combinations = std::to_array<Combination>({
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF},
    {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F},
    {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
    {CUDA_R_32I, CUDA_R_8I, CUDA_R_8I},
});

const Computing* computing_of(const Product& product) {
  const auto* const found = std::ranges::find(computings, product.computing, &Computing::type);
  return found != computings.end() ? found : nullptr;
}

NumberType number_of(const Operand& operand) {
  return work_on("gemm", operand.type).type;
}

/// The largest power of two, up to the full alignment, that the start of each column is a multiple of.
double alignment_of(const Operand& operand) {
  constexpr auto full = static_cast<std::uint64_t>(BlasWork::full_alignment_bytes);
  const auto column_bytes = static_cast<std::uint64_t>(static_cast<double>(operand.step) * bytes_in(operand.type));
  const std::uint64_t start = operand.is_table ? 0 : reinterpret_cast<std::uintptr_t>(operand.address);
  return static_cast<double>(std::gcd(full, column_bytes | start));
}

double least_alignment(const Product& product) {
  return std::min({alignment_of(product.a), alignment_of(product.b), alignment_of(product.d)});
}

/// The layout that cuBLAS calls TN: the terms of each sum lie side by side in both inputs.
bool sums_along_columns(const Product& product) {
  return product.transposes_a && !product.transposes_b;
}

void require_narrow_product(BlasCall& call, const Product& product, const Computing& computing) {
  constexpr int first_with_fp8 = 89;
  constexpr int first_with_fp4 = 100;
  const int device = capability();
  const bool is_fp8 = number_of(product.a) == NumberType::Fp8;
  const bool takes_any_layout = is_fp8 && device / 10 == 10;
  const bool types_agree = number_of(product.b) == number_of(product.a) && computing.type == CUBLAS_COMPUTE_32F &&
                           !(product.a.type == CUDA_R_8F_E5M2 && product.b.type == CUDA_R_8F_E5M2);
  call.require(device >= (is_fp8 ? first_with_fp8 : first_with_fp4) && types_agree &&
                   (takes_any_layout || sums_along_columns(product)) &&
                   least_alignment(product) == BlasWork::full_alignment_bytes,
               CUBLAS_STATUS_NOT_SUPPORTED);
}

/// Without terms, a product only scales its result. With a vector, cuBLAS runs gemv.
BlasWork simpler_work_of(const Product& product) {
  BlasWork work = product.k == 0 ? work_on("scal", product.d.type) : work_on("gemv", product.a.type);
  work.m = static_cast<double>(product.m) * static_cast<double>(product.n);
  work.k = static_cast<double>(std::max<Size>(1, product.k));
  work.batch = static_cast<double>(product.batch);
  work.transposes_first = product.k > 0 && (product.n == 1 ? product.transposes_a : !product.transposes_b);
  return work;
}

BlasWork work_of(const Product& product) {
  BlasWork work = work_on("gemm", product.a.type);
  work.m = static_cast<double>(product.m);
  work.n = static_cast<double>(product.n);
  work.k = static_cast<double>(product.k);
  work.batch = static_cast<double>(product.batch);
  work.output_bytes = bytes_in(product.d.type);
  work.alignment_bytes = least_alignment(product);
  work.transposes_first = product.transposes_a;
  work.transposes_second = product.transposes_b;
  work.adds = product.reads_c;
  work.is_gauss = product.is_gauss;
  work.sums_in_fp16 = product.computing == CUBLAS_COMPUTE_16F;

  const Computing::Units units = computing_of(product)->units;
  if (units == Computing::Units::Plain) {
    work.type = NumberType::Fp32;
    work.is_int8 = false;
  } else if (units == Computing::Units::Tf32 && work.type == NumberType::Fp32 && may_use_tf32()) {
    work.type = NumberType::Tf32;
  }

  const bool has_a_vector = std::min(product.m, product.n) == 1 && work.input_bytes >= 4;
  return product.k == 0 || has_a_vector ? simpler_work_of(product) : work;
}

/// The estimate has one rate for fp16, and none for fp32 inputs that are narrowed to 16 bits.
void warn_of_faster_units(const Product& product) {
  const bool sums_in_fp16 = product.computing == CUBLAS_COMPUTE_16F;
  const bool narrows_inputs =
      number_of(product.a) == NumberType::Fp32 &&
      (product.computing == CUBLAS_COMPUTE_32F_FAST_16F || product.computing == CUBLAS_COMPUTE_32F_FAST_16BF);
  if (!sums_in_fp16 && !narrows_inputs)
    return;
  const Api call;
  // On Hopper, cuBLAS runs its kernels for TF32.
  constexpr int hopper = 9;
  if (narrows_inputs && call.facts(Api::current_device()).major != hopper)
    call.link.warn_once("cuBLAS's products in COMPUTE_32F_FAST_16F or _16BF are estimated at an assumed rate, that of "
                        "TF32. They may be up to twice as fast; --kernel 'cublasNAME=TIME' gives one your own time");
  if (sums_in_fp16 &&
      std::string_view(call.facts(Api::current_device()).name.data()).find("GeForce") != std::string_view::npos)
    call.link.warn_once(
        "cuBLAS's products with sums in fp16 are estimated at an assumed rate, that of sums in fp32. On "
        "a GeForce they may be up to twice as fast, which the range leaves out; --kernel "
        "'cublasNAME=TIME' gives one your own time");
}

} // namespace

bool may_use_tf32() {
  static const char* const setting = std::getenv("NVIDIA_TF32_OVERRIDE");
  return setting == nullptr || std::string_view(setting) != "0";
}

void require_supported(BlasCall& call, const Product& product) {
  if (call.has_failed())
    return;
  if (std::ranges::count(emulated_computings, static_cast<int>(product.computing)) > 0)
    call.refuse("floating-point emulation");
  const Computing* computing = computing_of(product);
  call.require(computing != nullptr && bytes_in(product.d.type) > 0, CUBLAS_STATUS_NOT_SUPPORTED);
  if (call.has_failed())
    return;
  if (const NumberType number = number_of(product.a); number == NumberType::Fp8 || number == NumberType::Fp4)
    return require_narrow_product(call, product, *computing);

  const Combination types{computing->sum, product.a.type, product.d.type};
  call.require(product.b.type == product.a.type && std::ranges::count(combinations, types) > 0,
               CUBLAS_STATUS_NOT_SUPPORTED);
  constexpr double integer_alignment = 4;
  if (computing->sum == CUDA_R_32I)
    call.require(std::min(alignment_of(product.a), alignment_of(product.b)) >= integer_alignment,
                 CUBLAS_STATUS_NOT_SUPPORTED);
}

cublasStatus_t launch_product(BlasCall& call, const Product& product) {
  require_supported(call, product);
  if (call.has_failed())
    return call.status();
  warn_of_faster_units(product);
  call.writes(product.d);
  const auto bytes_of = [&](const Operand& operand, Size rows, Size columns, bool is_shared) {
    const double copies = is_shared ? 1 : static_cast<double>(product.batch);
    return copies * static_cast<double>(rows) * static_cast<double>(columns) * bytes_in(operand.type);
  };
  return call.launch(
      work_of(product),
      {{product.a.address, bytes_of(product.a, product.m, product.k, product.shares_a)},
       {product.b.address, bytes_of(product.b, product.k, product.n, product.shares_b)},
       {product.d.address, bytes_of(product.d, product.m, product.n, false), product.reads_c ? 2. : 1.}});
}

} // namespace nodetwin::live::blas

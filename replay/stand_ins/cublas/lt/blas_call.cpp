#include "replay/stand_ins/cublas/lt/blas_call.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

namespace nodetwin::live::blas {

namespace {

struct DataType {
  int type;
  double bytes;
  NumberType number;
  bool is_complex = false;
};

/// CUDA_R_4F_E2M1, which headers before CUDA 12.8 lack.
constexpr int real_fp4 = 33;

constexpr auto data_types = std::to_array<DataType>({
    {CUDA_R_32F, 4, NumberType::Fp32},
    {CUDA_R_64F, 8, NumberType::Fp64},
    {CUDA_R_16F, 2, NumberType::Fp16},
    {CUDA_R_16BF, 2, NumberType::Bf16},
    {CUDA_C_32F, 8, NumberType::Fp32, true},
    {CUDA_C_64F, 16, NumberType::Fp64, true},
    {CUDA_R_8I, 1, NumberType::Fp16},
    {CUDA_R_32I, 4, NumberType::Fp32},
    {CUDA_R_8F_E4M3, 1, NumberType::Fp8},
    {CUDA_R_8F_E5M2, 1, NumberType::Fp8},
    {real_fp4, 0.5, NumberType::Fp4},
});

DataType data_type(cudaDataType type) {
  const auto* const found = std::ranges::find(data_types, static_cast<int>(type), &DataType::type);
  return found != data_types.end() ? *found : DataType{type, 0, NumberType::Fp32};
}

/// The operands of a device's latest calls, the most recent first.
class RecentOperands {
public:
  /// Notes a call's operands. Returns the size of cache that would still hold the largest; infinite for a new one.
  double use(std::initializer_list<Access> accesses) {
    const Access& largest = *std::ranges::max_element(accesses, {}, &Access::bytes);
    const auto is_own = [&](const Access& earlier) {
      return std::ranges::find(accesses, earlier.address, &Access::address) != accesses.end();
    };
    const auto last_use = std::ranges::find(recent_, largest.address, &Access::address);
    double bytes = last_use == recent_.end() ? INFINITY : 0;
    for (auto earlier = recent_.begin(); earlier != last_use; ++earlier)
      bytes += is_own(*earlier) ? 0 : earlier->bytes;
    std::erase_if(recent_, is_own);
    for (const Access& access : accesses)
      bytes += access.bytes;
    recent_.insert(recent_.begin(), accesses);
    recent_.resize(std::min(recent_.size(), most_operands));
    return bytes;
  }

private:
  static constexpr std::size_t most_operands = 64;
  std::vector<Access> recent_;
};

struct Launches {
  std::map<std::pair<const char*, BlasWork>, std::uint32_t> kernels; ///< By function and work.
  std::map<int, RecentOperands> operands;                            ///< By device.
};

Launches& launches() {
  static auto* const kept = new Launches; // The program's own destructors may still use it.
  return *kept;
}

/// The name that programs write: "cublasSgemm" for cublasSgemm_v2_64.
std::string written_name(std::string_view function) {
  return std::string(function.substr(0, function.find('_')));
}

/// In steps, so that the calls of a loop share a few descriptions.
double rounded_working_set(double bytes, double cache_bytes) {
  constexpr double steps = 32;
  const double step_bytes = std::max(1.0, cache_bytes / steps);
  return std::min(steps, std::round(bytes / step_bytes)) * step_bytes;
}

std::uint32_t kernel_for(Api& call, const char* function, const BlasWork& work) {
  const auto [kernel, is_new] = launches().kernels.try_emplace({function, work}, call.state.kernels_named);
  if (is_new) {
    ++call.state.kernels_named;
    const std::string described(reinterpret_cast<const char*>(&work), sizeof work);
    call.link.tell({.verb = Verb::NameBlasKernel, .id = kernel->second}, described + written_name(function));
  }
  return kernel->second;
}

/// cuBLAS's real grids are not known. This one has a block for each 4,096 numbers of the result.
std::uint64_t nominal_blocks(const BlasWork& work) {
  constexpr double numbers_of_a_block = 4096;
  constexpr double most_blocks = 1e18;
  return static_cast<std::uint64_t>(
      std::min(most_blocks, std::ceil(work.m * work.n * work.batch / numbers_of_a_block)));
}

/// As --kernel-results names it. A complex number is two of these.
std::optional<PlainType> plain_type_of(cudaDataType type) {
  switch (type) {
  case CUDA_R_32F:
  case CUDA_C_32F:
    return plain_type_named("float");
  case CUDA_R_64F:
  case CUDA_C_64F:
    return plain_type_named("double");
  case CUDA_R_32I:
    return plain_type_named("int32");
  case CUDA_R_64I:
    return plain_type_named("int64");
  default:
    return std::nullopt;
  }
}

/// Results warns of pinned memory and of a peer's. This warns of the other memories that are not the device's own.
void warn_of_strange_memory(Api& call, const char* function, const LaunchPointers& pointers, int device) {
  for (const LaunchPointers::Pointer& pointer : pointers.found) {
    const Allocation* memory = call.state.memory.find(pointer.address);
    const bool is_on_another_device = memory != nullptr && memory->space == Space::Device && memory->device != device;
    if (memory == nullptr || (is_on_another_device && !call.state.devices[device].peers.contains(memory->device)))
      call.link.warn_once(written_name(function) +
                          " is given an operand in pageable memory, or on a GPU to which peer access is not enabled. A "
                          "real GPU may fault on it, or be far slower; here it is timed as if it were the GPU's own");
  }
}

} // namespace

double bytes_in(cudaDataType type) {
  return data_type(type).bytes;
}

bool is_zero(const void* number, cudaDataType type) {
  const auto* const bytes = static_cast<const char*>(number);
  const auto count = static_cast<std::ptrdiff_t>(bytes_in(type));
  return number != nullptr && std::count(bytes, bytes + count, 0) == count;
}

BlasWork work_on(std::string_view routine, cudaDataType type) {
  const DataType facts = data_type(type);
  return {.routine = blas_routine_named(routine),
          .type = facts.number,
          .is_int8 = type == CUDA_R_8I,
          .is_complex = facts.is_complex,
          .input_bytes = facts.bytes,
          .output_bytes = facts.bytes};
}

int capability() {
  const Api call;
  const DeviceFacts& facts = call.facts(Api::current_device());
  return 10 * facts.major + facts.minor;
}

void BlasCall::refuse(const char* feature) const {
  const Api call;
  call.link.refuse("the program calls " + written_name(function_) + " with " + feature +
                   ", which the stand-in for cuBLAS does not have. On a real GPU, run: nodetwin-calibrate record -o "
                   "trace.json -- PROGRAM; then 'nodetwin replay' takes that trace");
}

void BlasCall::writes(const Operand& operand) {
  if (operand.address == nullptr)
    return;
  // A batch's table is only read, but a kernel may have filled it with any pointers.
  pointers_.are_all = pointers_.are_all && !operand.is_table;
  if (operand.is_table)
    reads(operand.address);
  else
    pointers_.found.push_back({at(operand.address).start, false, plain_type_of(operand.type)});
}

void BlasCall::reads(const void* address) {
  if (address != nullptr)
    pointers_.found.push_back({at(address).start, true});
}

cublasStatus_t BlasCall::launch(BlasWork work, std::initializer_list<Access> accesses) {
  if (has_failed() || work.m <= 0 || work.n <= 0 || work.batch <= 0)
    return status_;
  for (const Access& access : accesses) {
    work.bytes += access.passes * access.bytes;
    if (access.bytes > 0)
      reads(access.address);
  }
  return status_ = on_runtime(CUBLAS_STATUS_EXECUTION_FAILED, [&](Api& call) {
           constexpr std::uint32_t threads = 1024;
           const int device = call.stream(stream_).device;
           work.working_set_bytes = rounded_working_set(launches().operands[device].use(accesses),
                                                        static_cast<double>(call.facts(device).cache_bytes));
           const std::uint32_t kernel = kernel_for(call, function_, work);
           warn_of_strange_memory(call, function_, pointers_, device);
           const Request request{.verb = Verb::Launch, .id = kernel, .threads = threads, .count = nominal_blocks(work)};
           call.submit(stream_, {.request = request, .pointers = std::move(pointers_)});
         });
}

} // namespace nodetwin::live::blas

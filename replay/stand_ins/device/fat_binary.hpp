#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace nodetwin::live {

/// The sizes of a kernel's parameters, from its machine code. `wrapper` is what nvcc's code registers, or null. Nothing
/// if it has the kernel only compressed, or only as PTX.
std::optional<std::vector<std::size_t>> parameter_sizes(const void* wrapper, std::string_view symbol);

/// What a kernel's source fixes of its launches.
struct CompiledLimits {
  std::uint64_t most_threads = 1024;     ///< From __launch_bounds__.
  std::uint64_t static_shared_bytes = 0; ///< Its __shared__ variables.
  std::array<unsigned, 3> cluster{};     ///< From __cluster_dims__; otherwise 0.
};

/// From its machine code, likewise. Without that, a kernel has no limits of its own.
CompiledLimits compiled_limits(const void* wrapper, std::string_view symbol);

} // namespace nodetwin::live

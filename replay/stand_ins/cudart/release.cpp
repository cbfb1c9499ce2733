#include "replay/stand_ins/cudart/release.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

int nodetwin::live::offered_release() {
  constexpr int last_minor_release = 9;
  return std::min(CUDART_VERSION, 1000 * NODETWIN_CUDA_MAJOR + 10 * last_minor_release);
}

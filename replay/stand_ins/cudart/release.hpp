#pragma once

namespace nodetwin::live {

/// The release of CUDA that this library stands in for, as 12090 for 12.9. Each libcudart has its own answer.
[[gnu::visibility("hidden")]] int offered_release();

} // namespace nodetwin::live

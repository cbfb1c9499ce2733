#include "tests/fuzz/parsers.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  nodetwin::testing::parse_named({reinterpret_cast<const char*>(data), size});
  return 0;
}

#include "replay/study/digest.hpp"

#include "simplatform/formats/kernels_json.hpp"
#include "simplatform/formats/platform_xml.hpp"

#include <boost/crc.hpp>
#include <fmt/core.h>

namespace nodetwin {

namespace {

using Crc64 = boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true>;

} // namespace

std::string text_digest(std::string_view text) {
  Crc64 crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:016x}", crc.checksum());
}

std::string platform_digest(const Platform& platform, const KernelModels& kernels) {
  return text_digest(write_platform_xml(platform) + write_kernels_json(kernels));
}

std::string file_digest(const std::filesystem::path& file) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(file, failure))
    return "";
  std::ifstream in(file, std::ios::binary);
  std::string digest;
  for (std::string block(1U << 16U, '\0'); in.read(block.data(), std::ssize(block)).gcount() > 0;)
    digest = text_digest(digest.append(block, 0, static_cast<std::size_t>(in.gcount())));
  return digest;
}

} // namespace nodetwin

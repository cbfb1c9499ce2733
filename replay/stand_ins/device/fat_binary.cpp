#include "replay/stand_ins/device/fat_binary.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

namespace nodetwin::live {
namespace {

struct FatWrapper {
  static constexpr std::uint32_t usual_magic = 0x466243B1;
  std::uint32_t magic;
  std::uint32_t version;
  const char* binary;
};

struct FatHeader {
  static constexpr std::uint32_t usual_magic = 0xBA55ED50;
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t content_bytes;
};

/// Before the code for each architecture.
struct FatEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t content_bytes;
};

/// A kernel's section of attributes is a row of these. Only those of `sized_format` have `value` more bytes.
struct KernelAttribute {
  static constexpr std::uint8_t sized_format = 4;
  static constexpr std::uint8_t most_threads = 0x05;
  static constexpr std::uint8_t cluster = 0x3D;
  static constexpr std::uint8_t parameter = 0x17;
  static constexpr std::uint8_t large_parameter = 0x45; ///< In a kernel with over 4 KiB of them.
  std::uint8_t format;
  std::uint8_t name;
  std::uint16_t value;
};

struct ParameterAttribute {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint16_t large_size;
  std::uint16_t size_times_four; ///< Its two lowest bits are flags.
};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t count = std::string_view::npos) {
  return offset <= bytes.size() ? bytes.substr(offset, count) : std::string_view();
}

/// Zeros, past the end.
template <class Record>
Record record_at(std::string_view bytes, std::uint64_t offset = 0) {
  Record record{};
  if (const std::string_view part = part_of(bytes, offset); part.size() >= sizeof record)
    std::memcpy(&record, part.data(), sizeof record);
  return record;
}

std::optional<Elf64_Shdr> section_named(std::string_view file, std::string_view name) {
  if (!file.starts_with(ELFMAG))
    return std::nullopt;
  const auto header = record_at<Elf64_Ehdr>(file);
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const std::string_view names = part_of(file, section(header.e_shstrndx).sh_offset);
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr found = section(index);
    const std::string_view rest = part_of(names, found.sh_name);
    if (rest.substr(0, rest.find('\0')) == name)
      return found;
  }
  return std::nullopt;
}

/// A kernel's machine code for one architecture.
struct KernelCode {
  std::string_view file;
  std::string_view attributes;

  /// Calls `visit` with the name and the bytes of each attribute that has some.
  template <class Visit>
  void each_attribute(const Visit& visit) const {
    for (std::string_view rest = attributes; !rest.empty();) {
      const auto attribute = record_at<KernelAttribute>(rest);
      const bool is_sized = attribute.format == KernelAttribute::sized_format;
      if (is_sized)
        visit(attribute.name, part_of(rest, sizeof attribute));
      rest = part_of(rest, sizeof attribute + (is_sized ? attribute.value : 0U));
    }
  }
};

std::string_view entries_of(const void* wrapper) {
  if (wrapper == nullptr)
    return {};
  const auto wrapped = record_at<FatWrapper>({static_cast<const char*>(wrapper), sizeof(FatWrapper)});
  if (wrapped.magic != FatWrapper::usual_magic || wrapped.binary == nullptr)
    return {};
  const auto header = record_at<FatHeader>({wrapped.binary, sizeof(FatHeader)});
  if (header.magic != FatHeader::usual_magic)
    return {};
  return {wrapped.binary + header.header_bytes, header.content_bytes};
}

std::optional<KernelCode> code_of(const void* wrapper, std::string_view symbol) {
  const std::string section = ".nv.info." + std::string(symbol);
  for (std::string_view entries = entries_of(wrapper); !entries.empty();) {
    const auto entry = record_at<FatEntry>(entries);
    if (entry.header_bytes < sizeof entry)
      break;
    entries = part_of(entries, entry.header_bytes);
    const std::string_view file = entries.substr(0, entry.content_bytes);
    if (const std::optional<Elf64_Shdr> found = section_named(file, section))
      return KernelCode{file, part_of(file, found->sh_offset, found->sh_size)};
    entries = part_of(entries, entry.content_bytes);
  }
  return std::nullopt;
}

std::uint64_t static_shared_bytes_of(std::string_view file, std::string_view symbol) {
  // From Hopper on, the section also holds what the system reserves of each block's shared memory.
  const std::uint64_t reserved_bytes = section_named(file, ".nv.shared.reserved.0") ? 1024 : 0;
  const std::uint64_t bytes = section_named(file, ".nv.shared." + std::string(symbol)).value_or(Elf64_Shdr{}).sh_size;
  return bytes - std::min(bytes, reserved_bytes);
}

} // namespace

std::optional<std::vector<std::size_t>> parameter_sizes(const void* wrapper, std::string_view symbol) {
  const std::optional<KernelCode> code = code_of(wrapper, symbol);
  if (!code)
    return std::nullopt;
  std::vector<std::size_t> sizes;
  code->each_attribute([&](std::uint8_t name, std::string_view bytes) {
    const bool is_large = name == KernelAttribute::large_parameter;
    if (!is_large && name != KernelAttribute::parameter)
      return;
    const auto parameter = record_at<ParameterAttribute>(bytes);
    sizes.resize(std::max<std::size_t>(sizes.size(), parameter.ordinal + 1U));
    sizes[parameter.ordinal] = is_large ? parameter.large_size : parameter.size_times_four / 4U;
  });
  return sizes;
}

CompiledLimits compiled_limits(const void* wrapper, std::string_view symbol) {
  const std::optional<KernelCode> code = code_of(wrapper, symbol);
  if (!code)
    return {};
  CompiledLimits limits{.static_shared_bytes = static_shared_bytes_of(code->file, symbol)};
  code->each_attribute([&](std::uint8_t name, std::string_view bytes) {
    const auto sides = record_at<std::array<unsigned, 3>>(bytes);
    if (name == KernelAttribute::most_threads)
      limits.most_threads = std::min(limits.most_threads, std::uint64_t{sides[0]} * sides[1] * sides[2]);
    else if (name == KernelAttribute::cluster)
      limits.cluster = sides;
  });
  return limits;
}

} // namespace nodetwin::live

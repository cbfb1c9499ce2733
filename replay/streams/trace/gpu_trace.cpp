#include "replay/streams/trace/gpu_trace.hpp"

#include <fmt/format.h>

namespace nodetwin {

std::string_view without_signature(std::string_view name) {
  if (name.ends_with(" [clone .kd]"))
    name.remove_suffix(std::string_view(" [clone .kd]").size());
  if (name.starts_with("void "))
    name.remove_prefix(std::string_view("void ").size());
  if (!name.ends_with(')'))
    return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 1;) {
    depth += name[at] == ')' ? 1 : 0;
    if (name[at] == '(' && --depth == 0)
      return name.substr(0, at);
  }
  return name;
}

std::string copy_label(CopyEnd src, CopyEnd dst, bool is_peer) {
  constexpr std::array<std::string_view, 5> names{"Device", "Pinned", "Pageable", "Host", "Managed"};
  const auto letter = [&](CopyEnd end) {
    if (end != CopyEnd::Device && end != CopyEnd::Managed)
      return 'H';
    return is_peer ? 'P' : 'D';
  };
  return fmt::format("Memcpy {}to{} ({} -> {})", letter(src), letter(dst), names.at(static_cast<std::size_t>(src)),
                     names.at(static_cast<std::size_t>(dst)));
}

} // namespace nodetwin

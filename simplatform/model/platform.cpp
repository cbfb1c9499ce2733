#include "simplatform/model/platform.hpp"

#include "simplatform/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace nodetwin {

namespace {

constexpr std::array<std::string_view, 5> host_kind_names{"RAM", "CPU", "CUDA", "OpenCL", "other"};
constexpr std::array<std::string_view, 3> memory_kind_names{"pinned", "pageable", "write-combined"};
constexpr std::array<std::string_view, 3> origin_names{"measured", "imported", "estimated"};

struct HostNumber {
  HostKind kind = HostKind::Other;
  std::size_t number = 0;
};

HostNumber split_host_name(std::string_view name) {
  if (equals_ignoring_case(name, "RAM"))
    return {HostKind::Ram, 0};
  for (const HostKind kind : {HostKind::Ram, HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL}) {
    const std::string_view prefix = to_string(kind);
    if (!equals_ignoring_case(name.substr(0, prefix.size()), prefix))
      continue;
    std::size_t number = 0;
    const auto [end, failure] = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    if (failure == std::errc() && end == name.data() + name.size())
      return {kind, number};
  }
  return {};
}

template <class Enum>
Enum parse_one_of_three(const std::array<std::string_view, 3>& names, std::string_view text, const Location& where) {
  for (std::size_t index = 0; index < names.size(); ++index)
    if (equals_ignoring_case(trim(text), names.at(index)))
      return static_cast<Enum>(index);
  throw InputError(where, fmt::format("{} is not {}, {} or {}", quote(text), names[0], names[1], names[2]));
}

template <class Elements>
auto* find_by_name(Elements& elements, std::string_view name) {
  const auto found = std::ranges::find_if(elements, [&](const auto& element) { return element.name == name; });
  return found == elements.end() ? nullptr : &*found;
}

} // namespace

HostKind host_kind(std::string_view name) {
  return split_host_name(name).kind;
}

std::string host_name(HostKind kind, std::size_t number) {
  return kind == HostKind::Ram && number == 0 ? "RAM" : fmt::format("{}{}", to_string(kind), number);
}

std::string canonical_host_name(std::string_view name) {
  const auto [kind, number] = split_host_name(trim(name));
  return kind == HostKind::Other ? std::string(name) : host_name(kind, number);
}

std::string_view to_string(HostKind kind) {
  return host_kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(MemoryKind kind) {
  return memory_kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(Origin origin) {
  return origin_names.at(static_cast<std::size_t>(origin));
}

MemoryKind parse_memory_kind(std::string_view text, const Location& where) {
  return parse_one_of_three<MemoryKind>(memory_kind_names, text, where);
}

Origin parse_origin(std::string_view text, const Location& where) {
  return parse_one_of_three<Origin>(origin_names, text, where);
}

bool CopyModel::empty() const {
  return std::ranges::all_of(curves, &SizeCurve::empty) && queue.empty() && blocks.empty() && via.empty() &&
         overlap == 0 && handover == 0;
}

const Host* Platform::find_host(std::string_view host) const {
  return find_by_name(hosts, canonical_host_name(host));
}

Host* Platform::find_host(std::string_view host) {
  return find_by_name(hosts, canonical_host_name(host));
}

const Link* Platform::find_link(std::string_view link) const {
  return find_by_name(links, link);
}

Link* Platform::find_link(std::string_view link) {
  return find_by_name(links, link);
}

const Route* Platform::find_route(std::string_view src, std::string_view dst) const {
  const std::string from = canonical_host_name(src);
  const std::string to = canonical_host_name(dst);
  const auto found =
      std::ranges::find_if(routes, [&](const Route& route) { return route.src == from && route.dst == to; });
  return found == routes.end() ? nullptr : &*found;
}

std::vector<const Host*> Platform::hosts_of(HostKind kind) const {
  std::vector<const Host*> found;
  for (const Host& host : hosts)
    if (host.kind() == kind)
      found.push_back(&host);
  std::ranges::stable_sort(found, {}, [](const Host* host) { return split_host_name(host->name).number; });
  return found;
}

std::vector<std::string> Platform::memory_nodes() const {
  std::vector<std::string> names;
  for (const HostKind kind : {HostKind::Ram, HostKind::Cuda, HostKind::OpenCL})
    for (const Host* host : hosts_of(kind))
      names.push_back(host->name);
  return names;
}

} // namespace nodetwin

#include "simplatform/interchange/machine_facts.hpp"

#include "simplatform/base/limits.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace nodetwin {

void MachineFacts::name_gpu(std::uint64_t number, std::string_view model, const Location& where) {
  if (number + 1 >= limits::memory_nodes)
    throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
  models.resize(std::max<std::size_t>(models.size(), number + 1));
  std::string& known = models[number];
  if (!known.empty() && !model.empty() && !equals_ignoring_case(known, model))
    throw InputError(where, fmt::format("GPU {} is {} here and {} above; give the outputs of one machine", number,
                                        quote(model), quote(known)));
  if (known.empty())
    known = model;
}

Text plain_terminal_text(Text text) {
  boost::algorithm::replace_all(text.content, "\u00A0", " ");
  boost::algorithm::replace_all(text.content, "\u241B", "\x1B"); // The symbol that a browser shows for it.
  const std::string_view all = text.content;
  std::string plain;
  for (std::size_t at = 0; at < all.size(); ++at) {
    // Pasting often drops the escape and leaves the rest.
    const std::size_t end = all[at] == '[' ? all.find_first_not_of("0123456789;?", at + 1) : std::string_view::npos;
    const bool is_escaped = at > 0 && all[at - 1] == '\x1B';
    if (end != std::string_view::npos && (is_escaped || (end > at + 1 && all[end] == 'm')))
      at = end;
    else if (all[at] != '\x1B')
      plain += all[at];
  }
  return {text.file, std::move(plain)};
}

} // namespace nodetwin

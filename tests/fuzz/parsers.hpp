#pragma once

#include <string_view>

namespace nodetwin::testing {

/// Gives all but the first line of `input` to the parser that the first line names, and uses what it returns.
/// True if the parser accepts it; false if it refuses with an InputError, or if no parser has that name.
/// Anything else that is thrown is a fault, and passes through.
bool parse_named(std::string_view input);

} // namespace nodetwin::testing

#pragma once

#include <optional>

#include "ptx/tokens.hpp"

namespace atomlab::sim {

struct Declaration {
  Variable variable;
  bool unsized = false;  // name[], with no initialiser
};

std::optional<Space> parse_space(std::string_view directive);

// Reads from a state space to the end of the initialiser: .global .align 4 .b8 table[8] = {1, 2}
Declaration parse_declaration(Tokens& tokens);

}  // namespace atomlab::sim

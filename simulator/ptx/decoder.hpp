#pragma once

#include "ptx/symbols.hpp"

namespace atomlab::sim {

// Reads one instruction, through its semicolon, and appends it to the program. An operand that is
// not a register or a constant is first moved into a register by an instruction of its own.
void decode_instruction(Tokens& tokens, Symbols& symbols, Program& program, std::uint32_t location);

}  // namespace atomlab::sim

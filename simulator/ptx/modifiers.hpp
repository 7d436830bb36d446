#pragma once

#include <string_view>

#include "ptx/instruction.hpp"

namespace atomlab::sim {

// Applies one word of an instruction's name, other than a type or a vector's length. Returns false
// if the opcode, as opcodes.def or lowering.cpp spells it, has no such modifier.
bool apply_modifier(std::string_view opcode, std::string_view word, Instruction& instruction);

}  // namespace atomlab::sim

#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "ptx/instruction.hpp"

namespace atomlab::sim {

// The longest start of a name, in whole words, that the table has: "bar.warp" of "bar.warp.sync".
template <class Value>
auto find_opcode(const std::map<std::string_view, Value>& table, std::string_view name) {
  while (!table.contains(name) && name.find('.') != std::string_view::npos)
    name = name.substr(0, name.rfind('.'));
  return table.find(name);
}

// These two fill in what an instruction's name says, with its modifiers in any order. They return
// how many elements a .v2 or .v4 access has, else 1; or nothing, if part of the name is unknown.
std::optional<unsigned> decode_name(Instruction& instruction);
std::optional<unsigned> decode_modifiers(std::string_view opcode, Instruction& instruction);

bool may_have_outputs(Op op);

// Whether the operation exists for these types and operands, so that the machine need not check.
bool is_well_formed(const Instruction& instruction, unsigned elements);

// The instruction that reads a special register such as %tid.x, less its output.
std::optional<Instruction> parse_special(std::string_view name);

}  // namespace atomlab::sim

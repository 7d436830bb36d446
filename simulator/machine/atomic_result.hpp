#pragma once

#include "ptx/instruction.hpp"

namespace atomlab::sim {

// What an atomic stores in a cell that holds `old`. `b` and `c` are its operands. The result may
// have spare high bits.
Word atomic_result(const Instruction& atomic, Space space, Word old, Word b, Word c);

}  // namespace atomlab::sim

// The floating-point formats that PTX only converts to and from: tf32, and the two of 8 bits.
#pragma once

#include "ptx/instruction.hpp"

namespace atomlab::sim {

Handler convert_narrow_float(const Instruction& instruction);

}  // namespace atomlab::sim

// Which bytes a faulting x86-64 instruction touches.
#pragma once

#include <cstdint>

namespace atomlab::sim {

struct HostInstruction {
  enum Kind { single, repeated_move, repeated_fill };  // the last two are rep movs and rep stos
  Kind kind = single;
  unsigned bytes = 0;              // of the access, or 0 if it is not known
  unsigned length = 0;             // of the instruction, if it is repeated
  bool is_masked = false;          // the access may touch fewer bytes
  bool may_begin_earlier = false;  // than the address of its second fault
};

HostInstruction decode_host_instruction(const std::uint8_t* code);

}  // namespace atomlab::sim

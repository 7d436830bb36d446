// As much of x86-64 as it takes to tell which bytes a faulting instruction touches.
#pragma once

#include <cstdint>

namespace atomlab::sim {

struct HostInstruction {
  enum Kind { single, repeated_move, repeated_fill };  // the last two are rep movs and rep stos
  Kind kind = single;
  unsigned bytes = 0;              // of the access, or 0 if it is not known
  unsigned length = 0;             // of a repeated one
  bool is_masked = false;          // it may touch fewer
  bool may_begin_earlier = false;  // than its fault, which is not its first
};

HostInstruction decode_host_instruction(const std::uint8_t* code);

}  // namespace atomlab::sim

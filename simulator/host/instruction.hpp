// Which bytes a faulting x86-64 instruction touches.
#pragma once

#include <array>

#include "sim/operation.hpp"

namespace atomlab::sim {

struct HostRegisters {
  std::array<Word, 16> general{};  // in the order of their encodings: rax, rcx, rdx, rbx, ...
  std::array<Word, 8> masks{};     // AVX-512's
};

struct HostInstruction {
  enum Kind { single, repeated_move, repeated_fill };  // the last two are rep movs and rep stos
  // Which of the bytes the program needs. The C library reads whole vectors to search or compare.
  enum Need { all, first, text };

  Kind kind = single;
  Need need = all;
  unsigned bytes = 0;      // from the fault's address on, or 0 if not known; of one repetition
  unsigned length = 0;     // of the instruction, if it is repeated
  bool is_masked = false;  // the access may skip some of those bytes
};

HostInstruction decode_host_instruction(const std::uint8_t* code, const HostRegisters& registers,
                                        Word fault_address);

}  // namespace atomlab::sim

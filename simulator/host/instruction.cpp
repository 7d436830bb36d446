#include "host/instruction.hpp"

#include "sim/operation.hpp"

namespace atomlab::sim {
namespace {

// In the order in which VEX and EVEX number them.
enum class Prefix { none, x66, xF3, xF2 };

// For the opcodes after 0F that move or compute on vectors.
unsigned vector_bytes(unsigned opcode, Prefix prefix, unsigned whole, bool is_wide) {
  const bool is_float =
      is_one_of(opcode, 0x10U, 0x11U, 0x51U, 0x58U, 0x59U) || (opcode >= 0x5C && opcode <= 0x5F);
  if (is_float) return prefix == Prefix::xF3 ? 4 : prefix == Prefix::xF2 ? 8 : whole;
  if (is_one_of(opcode, 0x28U, 0x29U, 0x2BU)) return whole;
  if (is_one_of(opcode, 0x6FU, 0x7FU, 0xE7U)) return prefix == Prefix::none ? 8 : whole;
  if (opcode == 0xD6 || (opcode == 0x7E && prefix == Prefix::xF3)) return 8;
  if (is_one_of(opcode, 0x6EU, 0x7EU)) return is_wide ? 8 : 4;
  if (is_one_of(opcode, 0x13U, 0x17U)) return 8;
  return 0;
}

// For the opcodes after 0F 3A that store a part of a vector.
unsigned extracted_bytes(unsigned opcode, bool is_wide) {
  if (opcode >= 0x14 && opcode <= 0x16) return opcode == 0x16 && is_wide ? 8 : 1 << (opcode - 0x14);
  return opcode == 0x17 ? 4 : is_one_of(opcode, 0x19U, 0x39U) ? 16 : 0;
}

HostInstruction decode_encoded_vector(const std::uint8_t* code) {
  if (code[0] == 0xC5)
    return {.bytes = vector_bytes(code[2], Prefix(code[1] & 3), 16 << (code[1] >> 2 & 1), false)};
  const bool is_evex = code[0] == 0x62, is_wide = code[2] >= 0x80;
  const unsigned map = code[1] & (is_evex ? 7 : 31), opcode = code[is_evex ? 4 : 3];
  const unsigned whole = 16 << (is_evex ? code[3] >> 5 & 3 : code[2] >> 2 & 1);
  return {.bytes = map == 1   ? vector_bytes(opcode, Prefix(code[2] & 3), whole, is_wide)
                   : map == 3 ? extracted_bytes(opcode, is_wide)
                              : 0,
          .is_masked = is_evex && (code[3] & 0x17) != 0};
}

}  // namespace

HostInstruction decode_host_instruction(const std::uint8_t* code) {
  const std::uint8_t* at = code;
  Prefix prefix = Prefix::none;
  bool is_short = false;
  for (; is_one_of(*at, 0x66, 0xF2, 0xF3, 0xF0, 0x2E, 0x3E); ++at) {
    is_short |= *at == 0x66;
    if (*at == 0x66 && prefix == Prefix::none) prefix = Prefix::x66;
    if (is_one_of(*at, 0xF2, 0xF3)) prefix = *at == 0xF3 ? Prefix::xF3 : Prefix::xF2;
  }
  if (is_one_of(*at, 0xC4, 0xC5, 0x62)) return decode_encoded_vector(at);
  const bool is_wide = (*at & 0xF8) == 0x48;
  if ((*at & 0xF0) == 0x40) ++at;

  // Most integer opcodes come in pairs, of which the even one works on a byte.
  const auto sized = [&](unsigned opcode) {
    return opcode % 2 == 0 ? 1U : is_wide ? 8U : is_short ? 2U : 4U;
  };
  const unsigned opcode = *at, pair = opcode & ~1U;
  if (opcode == 0x0F) {
    const unsigned second = at[1];
    if (is_one_of(second, 0xB7U, 0xBFU)) return {.bytes = 2};
    if (is_one_of(second & ~1U, 0xB0U, 0xC0U)) return {.bytes = sized(second)};
    if ((second >= 0x90 && second <= 0x9F) || is_one_of(second, 0xB6U, 0xBEU)) return {.bytes = 1};
    if (second == 0x3A) return {.bytes = extracted_bytes(at[2], is_wide)};
    return {.bytes = vector_bytes(second, prefix, 16, is_wide)};
  }
  if (prefix == Prefix::xF3 && is_one_of(pair, 0xA4U, 0xAAU)) {
    return {pair == 0xA4 ? HostInstruction::repeated_move : HostInstruction::repeated_fill,
            sized(opcode), unsigned(at + 1 - code)};
  }
  const bool is_arithmetic = (opcode < 0x40 && opcode % 8 < 4) ||
                             (opcode >= 0x80 && opcode <= 0x8B) ||
                             is_one_of(pair, 0xC0U, 0xD0U, 0xD2U, 0xF6U, 0xFEU);
  return {.bytes = is_arithmetic || pair == 0xC6 ? sized(opcode)
                   : opcode == 0x63 && is_wide   ? 4
                                                 : 0};
}

}  // namespace atomlab::sim

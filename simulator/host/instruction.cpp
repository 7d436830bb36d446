#include "host/instruction.hpp"

#include <Zydis/Zydis.h>
#include <algorithm>
#include <array>

#include "sim/operation.hpp"

namespace atomlab::sim {

HostInstruction decode_host_instruction(const std::uint8_t* code) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction,
                                         operands.data())))
    return {};
  const auto memory =
      std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  if (memory == operands.end()) return {};
  const unsigned bytes = memory->size / 8;

  const unsigned opcode = instruction.opcode & ~1U;  // of the pair for a byte and for a word
  constexpr unsigned movs = 0xA4, stos = 0xAA;
  if ((instruction.attributes & ZYDIS_ATTRIB_HAS_REP) != 0 && is_one_of(opcode, movs, stos)) {
    return {opcode == movs ? HostInstruction::repeated_move : HostInstruction::repeated_fill, bytes,
            instruction.length};
  }
  // strlen and its kin compare whole vectors, of which they need only a part.
  if (memory->actions == ZYDIS_OPERAND_ACTION_READ && memory->element_count > 1 &&
      is_one_of(memory->element_type, ZYDIS_ELEMENT_TYPE_INT, ZYDIS_ELEMENT_TYPE_UINT) &&
      instruction.meta.category != ZYDIS_CATEGORY_DATAXFER)
    return {};
  return {.bytes = bytes,
          .is_masked = instruction.avx.mask.mode > ZYDIS_MASK_MODE_DISABLED ||
                       is_one_of(instruction.mnemonic, ZYDIS_MNEMONIC_VMASKMOVPS,
                                 ZYDIS_MNEMONIC_VMASKMOVPD, ZYDIS_MNEMONIC_VPMASKMOVD,
                                 ZYDIS_MNEMONIC_VPMASKMOVQ, ZYDIS_MNEMONIC_MASKMOVDQU,
                                 ZYDIS_MNEMONIC_VMASKMOVDQU, ZYDIS_MNEMONIC_MASKMOVQ)};
}

}  // namespace atomlab::sim

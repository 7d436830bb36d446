#include "host/instruction.hpp"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unwind.h>
#include <bit>
#include <span>

#include "host/faults.hpp"
#include "types/numbers.hpp"

namespace atomlab::sim {
namespace {

Word address_of_operand(const ZydisDecodedOperand& operand, const HostRegisters& registers,
                        const std::uint8_t* next_instruction) {
  const auto value_of = [&](ZydisRegister name) -> Word {
    if (name == ZYDIS_REGISTER_RIP) return std::bit_cast<Word>(next_instruction);
    const bool is_general = name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15;
    return is_general ? registers.general[name - ZYDIS_REGISTER_RAX] : 0;
  };
  return value_of(operand.mem.base) + value_of(operand.mem.index) * operand.mem.scale +
         operand.mem.disp.value;
}

// The unwinder expects a return address, which lies after the instruction that is meant.
const void* function_at(const void* code) {
  return _Unwind_FindEnclosingFunction(std::bit_cast<void*>(std::bit_cast<Word>(code) + 1));
}

HostInstruction::Need need_of_vector_read(const void* code) {
  if (!is_in_c_library(code)) return HostInstruction::all;
  static void* const libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  static const void* const move = function_at(dlsym(libc, "memmove"));
  static const void* const copy = function_at(dlsym(libc, "memcpy"));
  static const void* const compare = function_at(dlsym(libc, "memcmp"));
  const void* const function = function_at(code);
  if (is_one_of(function, move, copy)) return HostInstruction::all;
  return function == compare ? HostInstruction::first : HostInstruction::text;
}

}  // namespace

HostInstruction decode_host_instruction(const std::uint8_t* code, const HostRegisters& registers,
                                        Word fault_address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
  if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction,
                                         operands.data())))
    return {};

  constexpr unsigned movs = 0xA4, stos = 0xAA;
  const unsigned opcode = instruction.opcode & ~1U;  // of the pair for a byte and for a word
  if ((instruction.attributes & ZYDIS_ATTRIB_HAS_REP) != 0 && is_one_of(opcode, movs, stos)) {
    return {
        .kind = opcode == movs ? HostInstruction::repeated_move : HostInstruction::repeated_fill,
        .bytes = operands[0].size / 8U,
        .length = instruction.length};
  }

  for (const ZydisDecodedOperand& operand : std::span(operands).first(instruction.operand_count)) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    const Word skipped =
        fault_address - address_of_operand(operand, registers, code + instruction.length);
    Word bytes = operand.size / 8;
    if (skipped >= bytes) continue;

    HostInstruction access;
    if (bytes > sizeof(Word) && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
      access.need = need_of_vector_read(code);
    access.is_masked =
        is_one_of(instruction.mnemonic, ZYDIS_MNEMONIC_VMASKMOVPS, ZYDIS_MNEMONIC_VMASKMOVPD,
                  ZYDIS_MNEMONIC_VPMASKMOVD, ZYDIS_MNEMONIC_VPMASKMOVQ, ZYDIS_MNEMONIC_MASKMOVDQU,
                  ZYDIS_MNEMONIC_VMASKMOVDQU, ZYDIS_MNEMONIC_MASKMOVQ);
    // A short memset or memcpy has a mask that lets the first few elements through.
    if (instruction.avx.mask.mode > ZYDIS_MASK_MODE_DISABLED) {
      const Word mask = registers.masks.at(instruction.avx.mask.reg - ZYDIS_REGISTER_K0) &
                        low_bits(operand.element_count);
      const Word leading_bytes = std::countr_one(mask) * operand.element_size / 8;
      access.is_masked = std::countr_one(mask) != std::popcount(mask) || skipped >= leading_bytes;
      if (!access.is_masked) bytes = leading_bytes;
    }
    access.bytes = bytes - skipped;
    return access;
  }
  return {};
}

}  // namespace atomlab::sim

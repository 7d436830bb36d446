// The bytes that a faulting instruction of the host touches.

#include <gtest/gtest.h>

#include <vector>

#include "host/instruction.hpp"

namespace atomlab::test {
namespace {

constexpr sim::Word rdi = 0x1000;

sim::HostInstruction host_instruction(std::vector<std::uint8_t> code, sim::Word k1 = 0,
                                      sim::Word fault = rdi) {
  code.resize(15);
  sim::HostRegisters registers{.masks = {0, k1}};
  registers.general[1] = 3;  // rcx
  registers.general[7] = rdi;
  return sim::decode_host_instruction(code.data(), registers, fault);
}

TEST(HostInstruction, HasTheWidthOfItsMemoryOperand) {
  EXPECT_EQ(host_instruction({0x88, 0x07}).bytes, 1);                    // mov [rdi], al
  EXPECT_EQ(host_instruction({0x0F, 0xB7, 0x07}).bytes, 2);              // movzx eax, word [rdi]
  EXPECT_EQ(host_instruction({0xF0, 0x48, 0x0F, 0xC1, 0x07}).bytes, 8);  // lock xadd [rdi], rax
  EXPECT_EQ(host_instruction({0xF3, 0x0F, 0x5A, 0x07}).bytes, 4);        // cvtss2sd xmm0, [rdi]
  EXPECT_EQ(host_instruction({0xC5, 0xFD, 0xFE, 0x07}).bytes, 32);       // vpaddd ymm0, ymm0, [rdi]
}

TEST(HostInstruction, CountsOnlyTheBytesFromItsFaultOn) {
  const std::vector<std::uint8_t> load{0x0F, 0x10, 0x44, 0x8F, 0xEC};  // movups [rdi + 4 rcx - 20]
  EXPECT_EQ(host_instruction(load, 0, rdi - 8).bytes, 16);
  EXPECT_EQ(host_instruction(load).bytes, 8);
  EXPECT_EQ(host_instruction(load, 0, rdi + 8).bytes, 0);
}

TEST(HostInstruction, FollowsAMaskWithNoGaps) {
  const auto access = [](const std::vector<std::uint8_t>& code, sim::Word mask) {
    const sim::HostInstruction decoded = host_instruction(code, mask);
    return std::pair<int, bool>(decoded.bytes, decoded.is_masked);
  };
  const std::vector<std::uint8_t> store{0x62, 0xF1, 0x7F, 0x29, 0x7F, 0x07};  // vmovdqu8 [rdi]{k1}
  EXPECT_EQ(access(store, 0b11111), std::pair(5, false));
  EXPECT_EQ(access(store, 0b11011), std::pair(32, true));
  EXPECT_EQ(access({0xC4, 0xE2, 0x75, 0x2E, 0x07}, 0), std::pair(32, true));  // vmaskmovps
}

TEST(HostInstruction, KnowsARepeatedMoveOrFill) {
  const sim::HostInstruction fill = host_instruction({0xF3, 0x48, 0xAB});  // rep stosq
  EXPECT_EQ(std::tuple(fill.kind, fill.bytes, fill.length),
            std::tuple(sim::HostInstruction::repeated_fill, 8, 3));
  EXPECT_EQ(host_instruction({0xF3, 0xA4}).kind, sim::HostInstruction::repeated_move);
  EXPECT_EQ(host_instruction({0xA4}).kind, sim::HostInstruction::single);
}

}  // namespace
}  // namespace atomlab::test

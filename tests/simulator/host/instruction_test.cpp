// The bytes that a faulting instruction of the host touches.

#include <gtest/gtest.h>

#include <vector>

#include "host/instruction.hpp"

namespace atomlab::test {
namespace {

sim::HostInstruction host_instruction(std::vector<std::uint8_t> code) {
  code.resize(15);
  return sim::decode_host_instruction(code.data());
}

TEST(HostInstruction, HasTheWidthOfItsMemoryOperand) {
  EXPECT_EQ(host_instruction({0x88, 0x07}).bytes, 1);                    // mov [rdi], al
  EXPECT_EQ(host_instruction({0x0F, 0xB7, 0x07}).bytes, 2);              // movzx eax, word [rdi]
  EXPECT_EQ(host_instruction({0xF0, 0x48, 0x0F, 0xC1, 0x07}).bytes, 8);  // lock xadd [rdi], rax
  EXPECT_EQ(host_instruction({0xF3, 0x0F, 0x5A, 0x07}).bytes, 4);        // cvtss2sd xmm0, [rdi]
  EXPECT_EQ(host_instruction({0x0F, 0x58, 0x07}).bytes, 16);             // addps xmm0, [rdi]
  EXPECT_EQ(host_instruction({0xC5, 0xFE, 0x6F, 0x07}).bytes, 32);       // vmovdqu ymm0, [rdi]
}

TEST(HostInstruction, IsUnsureOfMasksAndOfASearchThroughText) {
  EXPECT_FALSE(
      host_instruction({0x62, 0xF1, 0x7F, 0x28, 0x7F, 0x07}).is_masked);  // vmovdqu8 [rdi], ymm0
  EXPECT_TRUE(
      host_instruction({0x62, 0xF1, 0x7F, 0x29, 0x7F, 0x07}).is_masked);  // the same with {k1}
  EXPECT_TRUE(
      host_instruction({0xC4, 0xE2, 0x75, 0x2E, 0x07}).is_masked);  // vmaskmovps [rdi], ymm1, ymm0
  EXPECT_EQ(host_instruction({0xC5, 0xFD, 0x74, 0x0F}).bytes, 0);   // vpcmpeqb ymm1, ymm0, [rdi]
  EXPECT_EQ(host_instruction({0x66, 0x0F, 0x3A, 0x63, 0x07, 0x1A}).bytes,
            0);  // pcmpistri xmm0, [rdi], 26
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

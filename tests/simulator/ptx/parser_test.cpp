#include <gtest/gtest.h>

#include "machine/events.hpp"
#include "simulator/support.hpp"
#include "support/command.hpp"

namespace atomlab::test {
namespace {

std::string parse_error(const std::string& text) {
  return message_of<sim::PtxError>([&] { sim::parse_ptx(text); });
}

std::string refusal(const std::string& body) {
  return message_of<sim::CannotSimulate>([&] { run({body}, under("lockstep")); });
}

TEST(Parser, SaysWhatIsMalformed) {
  const std::string start = ".version 8.0\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected .version"},
      {start + "\n.nonsense", "line 3 of the PTX: unexpected '.nonsense'"},
      {start + ".entry k() {", "it ends too soon"},
      {start + ".entry k() { /* ret; }", "it ends too soon"},
      {start + ".entry k(.reg .u32 a) {}", "expected .param"},
      {start + ".global .u32 a[x];", "expected a number"},
      {start + ".global .u32 a[99999999999];", "is more than"},
      {start + ".global .u32 a = b;", "an address needs 64 bits"},
      {start + ".global .u32 a; .global .u32 a;", "a is declared twice"},
      {start + ".local .u32 a;", "a is outside any function"},
      {start + ".file 1 name", "expected a string"},
      {module_with("bra nowhere;"), "there is no label nowhere"},
      {module_with("@%unknown ret;"), "%unknown is unknown"},
      {module_with(".local .b8 large[600000];"), "a frame is over 512 KiB"}};
  for (const auto& [text, expected] : cases) EXPECT_CONTAINS(parse_error(text), expected) << text;
}

TEST(Parser, RefusesAnUnknownInstructionByNameAndLine) {
  EXPECT_CONTAINS(refusal("mov.u32 %r0, 1;\nistypep.texref %p1, %rd0;"),
                  "body.cu:2: k uses the PTX instruction istypep.texref");
}

TEST(Parser, RefusesAKnownInstructionInAnUnknownForm) {
  for (const std::string instruction :
       {"add.strange.u32 %r0, %r1, %r2;", "add.u32 %r0, %r1;", "add.u32 %r0, %r1, %missing;",
        "add %r0, %r1, %r2;", "ld.global.v4.u32 {%r0, %r1}, [%cells];"}) {
    EXPECT_CONTAINS(refusal(instruction), split_words(instruction)[0]);
  }
}

TEST(Parser, AnUnknownInstructionThatNoThreadReachesIsHarmless) {
  const Ran ran = run({"st.global.u32 [%cells], 7; ret; strange.u32 %r0;"}, under("lockstep"));
  EXPECT_EQ(ran.cells[0], 7U);
}

TEST(Parser, KeepsWhatAKernelAsksOfItsLaunch) {
  const sim::Program program = sim::parse_ptx(R"(.version 8.0
    .entry k() .reqntid 32, 2 .maxnreg 40 .explicitcluster .maxclusterrank 4 { ret; })");
  const sim::Function& kernel = program.functions.at(0);
  EXPECT_EQ(kernel.required_block, (std::array{32U, 2U, 1U}));
  EXPECT_TRUE(kernel.needs_cluster);
  EXPECT_EQ(kernel.max_cluster_blocks, 4U);
  EXPECT_EQ(program.code.at(kernel.begin).op, sim::Op::ret);
}

TEST(Parser, AFunctionWithAnUnknownDirectiveIsRefusedWhenItIsEntered) {
  const sim::Program program = sim::parse_ptx(".version 9.0\n.entry k() .blocksareclusters {}");
  const sim::Instruction& first = program.code.at(program.functions.at(0).begin);
  EXPECT_EQ(first.op, sim::Op::unsupported);
  EXPECT_EQ(first.name, ".blocksareclusters");
}

TEST(Parser, CodeWithNoLineTakesOneFromItsOwnBasicBlock) {
  const sim::Program program = sim::parse_ptx(R"(.version 8.0
    .entry k() {
      .loc 1 5 0
      bra L;
      .loc 1 0 0
      membar.gl;
      .loc 1 8 0
      membar.gl;
      .loc 1 0 0
      membar.gl;
      .loc 1 9 0
      L: ret;
    })");
  EXPECT_EQ(program.line_of(1).line, 8);
  EXPECT_EQ(program.line_of(3).line, 8);
}

TEST(Parser, ReadsEachKindOfLiteral) {
  const Ran ran = run({R"(st.global.u32 [%cells], 0x1F;  // a comment
                          st.global.u32 [%cells+4], /* another */ 017;
                          st.global.u32 [%cells+8], 0b101;
                          st.global.u32 [%cells+12], -1;
                          st.global.u32 [%cells+16], 9U;
                          st.global.f32 [%cells+20], 0f3F800000;
                          st.global.f32 [%cells+24], 0d4000000000000000;
                          st.global.f32 [%cells+28], -0.5;)"},
                      under("lockstep"));
  EXPECT_EQ(ran.cells, (Cells{31, 15, 5, 0xFFFFFFFF, 9, 0x3F800000, 0x40000000, 0xBF000000}));
}

TEST(Parser, NamesInBracesHideThoseOutside) {
  const Ran ran = run({R"(mov.u32 %r0, 1;
                          { .reg .b32 %r0; mov.u32 %r0, 2; bra L; trap; L: st.u32 [%cells], %r0; }
                          { bra L; trap; L: st.u32 [%cells+4], %r0; })",
                       1, 1, Cells(2)},
                      under("lockstep"));
  EXPECT_EQ(ran.cells, (Cells{2, 1}));
}

}  // namespace
}  // namespace atomlab::test

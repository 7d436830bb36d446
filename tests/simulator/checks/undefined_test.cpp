#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "checks/undefined/known_bits.hpp"
#include "checks/undefined/written.hpp"
#include "simulator/support.hpp"
#include "support/workload.hpp"

namespace atomlab::test {
namespace {

using sim::Use;

// Line 1 leaves an undefined value in %r0.
std::optional<Use> use_in(const std::string& rest, unsigned threads = 1) {
  const Ran ran = run(
      {".shared .align 8 .b8 tile[64]; ld.shared.u32 %r0, [tile];\n" + rest, 1, threads, Cells(64)},
      {});
  if (ran.findings.empty()) return std::nullopt;
  const sim::Explained finding = only(ran.findings);
  EXPECT_EQ(finding.diagnosis.cause, Cause::unset_shared_memory);
  EXPECT_EQ(finding.sites.at(0).line, 1);
  return finding.diagnosis.use;
}

const std::string keep = " st.global.u32 [%mine], %r1;";

TEST(Undefined, IsReportedWhereItIsUsed) {
  EXPECT_EQ(use_in("add.u32 %r1, %r0, 1;" + keep), Use::result);
  EXPECT_EQ(use_in("setp.eq.u32 %p0, %r0, 0; @%p0 bra END; END: ret;"), Use::branch);
  EXPECT_EQ(
      use_in("and.b32 %r1, %r0, 1; mad.wide.u32 %rd0, %r1, 4, %cells; ld.global.u32 %r2, [%rd0];"),
      Use::address);
  EXPECT_EQ(use_in("red.global.add.u32 [%cells], %r0;"), Use::result);
}

TEST(Undefined, IsFollowedThroughMemoryAndOtherLanes) {
  EXPECT_EQ(use_in("st.shared.u32 [tile+8], %r0; ld.shared.u32 %r1, [tile+8];" + keep),
            Use::result);
  EXPECT_EQ(use_in(".local .align 4 .b8 own[4]; st.local.u32 [own], %r0; mov.u32 %r0, 0; "
                   "ld.local.u32 %r1, [own];" +
                   keep),
            Use::result);
  const std::string lane_0_is_defined = "setp.eq.u32 %p0, %t, 0; @%p0 mov.u32 %r0, 5;";
  EXPECT_EQ(use_in(lane_0_is_defined + "shfl.sync.idx.b32 %r1, %r0, 1, 31, 3;" + keep, 2),
            Use::result);
  EXPECT_EQ(use_in(lane_0_is_defined + "shfl.sync.idx.b32 %r1, %r0, 0, 31, 3;" + keep, 2),
            std::nullopt);
}

TEST(Undefined, IsCleanIfItIsDropped) {
  EXPECT_EQ(use_in("add.u32 %r0, %r0, 1; st.shared.u32 [tile+8], %r0;"), std::nullopt);
  EXPECT_EQ(use_in("setp.eq.u32 %p0, %t, 0; selp.u32 %r1, 3, %r0, %p0;" + keep), std::nullopt);
  EXPECT_EQ(use_in("shl.b32 %r1, %r0, 8; and.b32 %r1, %r1, 255;" + keep), std::nullopt);
  EXPECT_EQ(use_in("st.global.u32 [%mine], %r0; mov.u32 %r1, 1;" + keep), std::nullopt);
}

Causes causes_of(const std::string& body, unsigned threads = 40) {
  return causes_in(run({body, 1, threads, Cells(threads)}, {}).findings);
}

TEST(Undefined, ComesFromAThreadsOwnArray) {
  const std::string own = ".local .align 8 .b8 own[200];";
  const std::string set = "st.local.u32 [own+128], 0xA5A5A5A5;";
  const std::string add = "add.u32 %r1, %r0, 1;" + keep;
  EXPECT_EQ(causes_of(own + set + "ld.local.u32 %r0, [own+132];" + add),
            Causes{Cause::unset_local_memory});
  EXPECT_EQ(causes_of(own + "ld.local.u32 %r1, [own];" + keep), Causes{Cause::unset_local_memory});
  EXPECT_EQ(causes_of(own + set + "ld.local.v2.u32 {%r0, %r2}, [own+128];" + add), Causes{});
  EXPECT_EQ(causes_of(own + set + "ld.local.u32 %r1, [own];" + keep), Causes{}) << "spare room";
}

TEST(Undefined, ComesFromARegisterThatSomePathLeavesUnset) {
  const std::string some_set =
      "setp.lt.u32 %p0, %t, 35; @%p0 mov.u32 %r0, 1; add.u32 %r1, %r0, %t;";
  EXPECT_EQ(causes_of(some_set + keep), Causes{Cause::unset_variable});
  EXPECT_EQ(causes_of(some_set + "@%p0" + keep), Causes{});
}

TEST(Undefined, ComesFromAShuffleOfAnAbsentLane) {
  const auto shuffle = [](const std::string& mask) {
    return "shfl.sync.down.b32 %r1, %t, 1, 31, " + mask + ";" + keep;
  };
  const std::string half_leave = "setp.ge.u32 %p0, %t, 16; @%p0 ret;";
  const Causes absent{Cause::shuffle_from_absent_lane};
  EXPECT_EQ(causes_of(shuffle("-1"), 32), Causes{});
  EXPECT_EQ(causes_of(half_leave + shuffle("-1"), 32), absent);
  EXPECT_EQ(causes_of(half_leave + shuffle("0xffff"), 32), absent);
  EXPECT_EQ(causes_of(shuffle("-1"), 20), absent);
}

const std::string shared_word = ".shared .align 4 .b8 tile[4];";

TEST(Undefined, ACasComparesPaddingButNoUnsetCell) {
  const std::string swap =
      "ld.shared.u32 %r0, [tile]; atom.shared.cas.b32 %r1, [tile], %r0, %t;"
      "setp.eq.u32 %p0, %r1, %r0; @%p0 bra END; END: ret;";
  EXPECT_EQ(causes_of(shared_word + "st.shared.u8 [tile], 7;" + swap, 1), Causes{});
  EXPECT_EQ(causes_of(shared_word + swap, 1), Causes{Cause::unset_shared_memory});
}

TEST(Undefined, ARangeHasAWrittenByteIfOneOfItsBytesIs) {
  for (unsigned seed = 1; seed <= workload(2000); ++seed) {
    std::mt19937 random(seed);
    const std::size_t size = 1 + random() % 300, start = random() % size;
    sim::WrittenBytes written(size, false);
    const std::size_t length = std::min<std::size_t>(random() % 5, size - start);
    written.write(start, length);
    const std::size_t from = random() % size, end = from + random() % 200;
    ASSERT_EQ(written.has_any_written(from, end),
              std::max(from, start) < std::min(end, start + length))
        << seed;
  }
}

// Against every value that two 4-bit numbers with unknown bits can have.
TEST(Undefined, TheRulesForPartlyKnownNumbersAreExact) {
  using sim::Op, sim::Word;
  const std::map<Op, std::function<Word(Word, Word)>> operations{{Op::bit_and, std::bit_and{}},
                                                                 {Op::bit_or, std::bit_or{}},
                                                                 {Op::bit_xor, std::bit_xor{}},
                                                                 {Op::add, std::plus{}},
                                                                 {Op::sub, std::minus{}}};
  for (unsigned seed = 1; seed <= workload(2000); ++seed) {
    std::mt19937 random(seed);
    const auto draw = [&] { return sim::KnownBits{random() % 16, random() % 16 & random()}; };
    const sim::KnownBits x = draw(), y = draw();
    const sim::Type type{seed % 2 == 0 ? sim::Type::signed_int : sim::Type::unsigned_int, 4};
    std::map<Op, Word> varying;
    unsigned relations = 0;
    for (Word garbage = 0; garbage < 256; ++garbage) {
      const Word a = x.least() | (garbage & x.unknown), b = y.least() | (garbage >> 4 & y.unknown);
      for (const auto& [op, apply] : operations)
        varying[op] |= apply(a, b) ^ apply(x.value, y.value);
      const auto order = std::int64_t(sim::extend(a, type)) <=> std::int64_t(sim::extend(b, type));
      relations |= std::is_lt(order) ? sim::less : std::is_gt(order) ? sim::greater : sim::equal;
    }
    for (const auto& [op, bits] : varying) ASSERT_EQ(sim::unknown_bits(op, x, y), bits) << seed;
    ASSERT_EQ(sim::possible_relations(x, y, type), relations) << seed;
  }
}

TEST(Undefined, StaysInItsOwnHalfOfAPair) {
  const std::string high_half = "and.b32 %r0, %r0, 0xffff0000;";
  const std::string keep_low = "and.b32 %r1, %r2, 0xffff;" + keep;
  const std::string keep_high = "shr.u32 %r1, %r2, 16;" + keep;
  for (const std::string& pair : {high_half + "add.f16x2 %r2, %r0, %r0;",
                                  std::string("cvt.rn.f16x2.f32 %r2, %r0, 0f3F800000;")}) {
    EXPECT_EQ(use_in(pair + keep_low), std::nullopt) << pair;
    EXPECT_EQ(use_in(pair + keep_high), Use::result) << pair;
  }
}

TEST(Undefined, DropsOutOfADotProductWhereItsWeightIsZero) {
  const auto use_of = [](const std::string& product) {
    return use_in("shl.b32 %r0, %r0, 24; or.b32 %r0, %r0, 0x102030;" + product + keep);
  };
  EXPECT_EQ(use_of("dp4a.u32.u32 %r1, %r0, 0x001d964d, 0;"), std::nullopt);
  EXPECT_EQ(use_of("dp4a.u32.u32 %r1, %r0, 0x011d964d, 0;"), Use::result);
  EXPECT_EQ(use_of("dp4a.u32.u32 %r1, %r0, 0x001d964d, %r0;"), Use::result);
  EXPECT_EQ(use_of("dp2a.lo.u32.u32 %r1, 0x00050007, %r0, 0;"), std::nullopt);
  EXPECT_EQ(use_of("dp2a.hi.u32.u32 %r1, 0x00000007, %r0, 0;"), std::nullopt);
  EXPECT_EQ(use_of("dp2a.hi.u32.u32 %r1, 0x00050007, %r0, 0;"), Use::result);
}

TEST(Undefined, AnAtomicSettlesTheBitsThatItForces) {
  const std::string each_own_bit = "shl.b32 %r2, 1, %t; red.shared.or.b32 [tile], %r2; bar.sync 0;";
  const std::string body = shared_word + each_own_bit + "ld.shared.u32 %r1, [tile];" + keep;
  EXPECT_EQ(causes_of(body, 32), Causes{});
  EXPECT_EQ(causes_of(body, 31), Causes{Cause::unset_shared_memory});
}

std::string random_arithmetic(unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&](const std::vector<std::string>& from) {
    return from[random() % from.size()];
  };
  const auto value = [&] {
    return pick({"%r0", "%r1", "%r2", "%r3", "0", "255", "0xffff0000", "-1"});
  };
  std::string text =
      "ld.global.u32 %r0, [%cells+4]; mov.u32 %r1, 77; mov.u32 %r2, 0; mov.u32 %r3, 0xf0f0;\n";
  // Unlike a sum of strings, a list makes its random picks from left to right.
  const auto emit = [&](std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) text += part;
  };
  for (unsigned n = 2 + random() % 6; n > 0; --n) {
    const std::string to = pick({" %r0, ", " %r1, ", " %r2, ", " %r3, "});
    const std::string a = value(), b = value(), shift = pick({"4", "8", "16", "24"});
    switch (random() % 7) {
      case 0: emit({pick({"shl.b32", "shr.u32", "shr.s32"}), to, a, ", ", shift}); break;
      case 1:
        emit({pick({"cvt.u32.u8", "cvt.s32.s16", "not.b32", "brev.b32", "popc.b32"}), to, a});
        break;
      case 2: emit({"prmt.b32", to, a, ", ", b, pick({", 0x5410", ", 0x7777"})}); break;
      case 3:
        emit({pick({"setp.lt.u32", "setp.ge.s32", "setp.eq.u32"}), " %p0, ", a,
              pick({", 100", ", 256", ", %r3"}), "; selp.b32", to, b, ", 1, %p0"});
        break;
      case 4:
        emit({pick({"dp4a.u32.u32", "dp4a.s32.s32", "dp2a.lo.u32.s32", "dp2a.hi.s32.u32"}), to, a,
              ", ", b, pick({", 0", ", %r1"})});
        break;
      default:
        emit({pick({"and.b32", "and.b32", "or.b32", "xor.b32", "add.u32", "sub.u32", "mul.lo.u32",
                    "mul.hi.s32", "min.u32", "add.f16x2"}),
              to, a, ", ", b});
    }
    text += ";\n";
  }
  return text + "st.global.u32 [%cells], " + pick({"%r0", "%r1", "%r2", "%r3"}) + ";";
}

TEST(Undefined, AResultThatIsNotReportedDoesNotDependOnTheGarbage) {
  constexpr unsigned programs = workload(1000);
  unsigned clean = 0;
  for (unsigned seed = 1; seed <= programs; ++seed) {
    const auto with = [body = random_arithmetic(seed)](std::uint32_t garbage) {
      return run({.body = body, .cells = {0, garbage}, .are_set = false}, {});
    };
    const Ran first = with(0);
    if (!first.findings.empty()) continue;
    ++clean;
    for (const std::uint32_t garbage : {~0U, 0x12345678U, 0x80808080U})
      ASSERT_EQ(with(garbage).cells[0], first.cells[0]) << random_arithmetic(seed);
  }
  EXPECT_GT(clean, programs / 5);
  EXPECT_LT(clean, programs * 9 / 10);
}

}  // namespace
}  // namespace atomlab::test

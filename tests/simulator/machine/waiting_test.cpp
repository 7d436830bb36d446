#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "machine/events.hpp"
#include "simulator/support.hpp"
#include "support/command.hpp"

namespace atomlab::test {
namespace {

class Waiting : public testing::TestWithParam<const char*> {
 protected:
  static Ran run(const Job& job) { return test::run(job, under(GetParam())); }

  static Cells cells_after_clean(const Job& job) {
    const Ran ran = run(job);
    EXPECT_LT(ran.end, sim::KernelEnd::stuck);
    for (const sim::Explained& finding : ran.findings) ADD_FAILURE() << finding.message;
    return ran.cells;
  }

  static void expect_hang(const Ran& ran, const std::string& message, int line) {
    const sim::Explained finding = only(ran.findings);
    EXPECT_EQ(finding.diagnosis.kind(), sim::FindingKind::hang);
    EXPECT_CONTAINS(finding.message, message);
    EXPECT_EQ(finding.sites.at(0).line, line);
  }
};

INSTANTIATE_TEST_SUITE_P(, Waiting, testing::Values("lockstep", "serial", "random", "priority"),
                         [](const auto& schedule) { return schedule.param; });

const std::string wait_for_cell_0 =
    "L: ld.relaxed.gpu.u32 %r0, [%cells]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;";

TEST_P(Waiting, PollingWhatNobodyWritesIsStuck) {
  for (const std::string poll :
       {"ld.relaxed.gpu.u32 %r0, [%cells];", "ld.volatile.global.u32 %r0, [%cells];",
        "atom.global.add.u32 %r0, [%cells], 0;", "atom.global.cas.b32 %r0, [%cells], 1, 2;"}) {
    SCOPED_TRACE(poll);
    const Ran ran = run({"\nL: " + poll + " setp.eq.u32 %p0, %r0, 0; @%p0 bra L;", 2, 40});
    EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
    expect_hang(ran, "stuck in a loop that polls cells[0] (now 0)", 2);
  }
}

TEST_P(Waiting, AValueReadOnceIsStuck) {
  const Ran ran =
      run({"ld.global.u32 %r0, [%cells]; setp.ne.u32 %p0, %r0, 0; @%p0 ret; L: bra L;"});
  EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
  expect_hang(ran, "read only once", 1);
}

TEST_P(Waiting, CountingTheTriesDoesNotHideThatItIsStuck) {
  const Ran ran = run({R"(mov.u32 %r1, 0;
    L: ld.relaxed.gpu.u32 %r0, [%cells]; add.u32 %r1, %r1, 1; st.global.u32 [%cells+4], %r1;
    setp.eq.u32 %p0, %r0, 0; @%p0 bra L;)"});
  EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
}

TEST_P(Waiting, SleepingByTheClockDoesNotHideThatItIsStuck) {
  const Ran ran = run({R"(mov.u32 %r1, 0; mov.u64 %rd0, %globaltimer;
    L: setp.ge.u32 %p1, %r1, 16; @%p1 bra SLEEP; add.u32 %r1, %r1, 1; bra POLL;
    SLEEP: mov.u64 %rd1, %globaltimer; sub.s64 %rd1, %rd1, %rd0; setp.lt.s64 %p2, %rd1, 4000;
    @%p2 bra POLL; shr.u64 %rd1, %rd1, 2; cvt.u32.u64 %r2, %rd1; nanosleep.u32 %r2;
    POLL: mov.u64 %rd2, %cells; ld.acquire.gpu.u32 %r0, [%rd2]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;)"});
  EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
  expect_hang(ran, "stuck in a loop that polls cells[0]", 5);
}

TEST_P(Waiting, ACountThatChangesWhatIsPolledIsNoHang) {
  const std::string body = R"(mov.u32 %r1, 0; mov.u64 %rd0, %cells;
    L: setp.lt.u32 %p1, %r1, 100; @%p1 bra COUNT; add.u64 %rd0, %cells, 4; bra POLL;
    COUNT: add.u32 %r1, %r1, 1;
    POLL: ld.relaxed.gpu.u32 %r0, [%rd0]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;
    st.global.u32 [%cells], %r1;)";
  EXPECT_EQ(cells_after_clean({.body = body, .cells = {0, 1}}), (Cells{100, 1}));
}

TEST_P(Waiting, NamesTheValueThatWouldEndTheLoop) {
  const Ran ran = run({R"(L: atom.global.cas.b32 %r1, [%cells], 0, 1; setp.eq.u32 %p1, %r1, 0;
    mov.u64 %rd0, %cells; @%p1 atom.global.exch.b32 %r2, [%rd0], 0;
    ld.relaxed.gpu.u32 %r0, [%cells+4]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;)"});
  expect_hang(ran, "polls cells[1]", 3);
}

TEST_P(Waiting, ALoopThatGivesUpIsReportedAndStillMakesAllItsTries) {
  const Ran ran = run({R"(mov.u32 %r1, 0;
    L: ld.relaxed.gpu.u32 %r0, [%cells];
    add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 500; setp.eq.and.u32 %p0, %r0, 0, %p1; @%p0 bra L;
    st.global.u32 [%mine+4], %r1;)",
                       1, 2, Cells(3)});
  EXPECT_LT(ran.end, sim::KernelEnd::stuck);
  EXPECT_EQ(ran.cells, (Cells{0, 500, 500}));
  expect_hang(ran, "runs out of tries", 2);
  EXPECT_FALSE(ran.findings.at(0).is_error());
}

TEST_P(Waiting, ABoundedLockThatIsTriedAgainIsNoError) {
  const std::string body = R"(setp.eq.u32 %p2, %t, 0; mov.u32 %r2, 0;
    AGAIN: mov.u32 %r1, 0;
    L: atom.global.cas.b32 %r0, [%cells], 1, 2; setp.eq.u32 %p1, %r0, 1; @%p1 ret;
    add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 20; @%p0 bra L;
    add.u32 %r2, %r2, 1; setp.eq.u32 %p0, %r2, 3; @%p0 atom.global.exch.b32 %r0, [%cells], 1; bra AGAIN;)";
  const Ran ran = run({body});
  EXPECT_EQ(ran.cells[0], 2U);
  EXPECT_TRUE(std::ranges::none_of(ran.findings, &sim::Explained::is_error));
}

TEST_P(Waiting, AWriterPlacedAfterTheLoopWakesTheReaders) {
  const std::string body = "setp.eq.u32 %p1, %t, 69; @%p1 bra WRITE;" + wait_for_cell_0 +
                           "red.global.add.u32 [%cells+4], %r0; ret;"
                           "WRITE: st.relaxed.gpu.u32 [%cells], 1;";
  EXPECT_EQ(cells_after_clean({body, 1, 70, Cells(2)}), (Cells{1, 69}));
}

TEST_P(Waiting, AWorkingLoopWithAnEarlyOutFlagIsNoHang) {
  const std::string body = R"(mov.u32 %r1, 0; mov.u32 %r2, 0;
    L: ld.relaxed.gpu.u32 %r0, [%cells]; setp.ne.u32 %p0, %r0, 0; @%p0 bra OUT;
    mad.lo.u32 %r2, %r1, %r1, %r2;
    add.u32 %r1, %r1, 1; setp.le.u32 %p1, %r1, 100; @%p1 bra L;
    OUT: st.global.u32 [%mine+4], %r2;)";
  const std::uint32_t squares = 100 * 101 * 201 / 6;
  EXPECT_EQ(cells_after_clean({body, 1, 2, Cells(3)}), (Cells{0, squares, squares}));
}

TEST_P(Waiting, ALoopWithACancelFlagThatWorksInMemoryIsClean) {
  for (const std::string work :
       {"red.global.add.u32 [%cells+4], 1;", "st.global.u32 [%cells+4], 7;",
        "ld.global.u32 %r2, [%cells+4]; setp.gt.u32 %p2, %r2, 9; @%p2 st.global.u32 [%cells+4], "
        "9;"}) {
    SCOPED_TRACE(work);
    const std::string body =
        "mov.u32 %r1, 0; L: atom.global.add.u32 %r0, [%cells], 0; setp.ne.u32 %p0, %r0, 0; @%p0 "
        "ret;" +
        work +
        "add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 300; @%p1 bra L; st.global.u32 [%cells+8], "
        "%r1;";
    EXPECT_EQ(cells_after_clean({body})[2], 300U);
  }
}

// Each of these leaves in %r1 the number of passes so far, which thread 0 turns into a flag.
TEST_P(Waiting, ACountThatReachesTheTestThroughMemoryIsNoHang) {
  for (const std::string count :
       {"add.u32 %r1, %r1, 1;", "@%p2 atom.global.add.u32 %r1, [%cells], 1;",
        "@%p2 ld.global.u32 %r1, [%cells]; add.u32 %r1, %r1, 1; @%p2 st.global.u32 [%cells], "
        "%r1;"}) {
    SCOPED_TRACE(count);
    const std::string body =
        ".shared .u32 done; mov.u32 %r1, 0; setp.eq.u32 %p2, %t, 0; L:" + count +
        R"(set.ge.u32.u32 %r2, %r1, 500; @%p2 st.shared.u32 [done], %r2; bar.sync 0;
      ld.shared.u32 %r0, [done]; bar.sync 0; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;
      @%p2 st.global.u32 [%cells+4], %r1;)";
    EXPECT_EQ(cells_after_clean({body, 1, 40})[1], 500U);
  }
}

// Ways for a block to wait together while %p1, which each thread sets from its own poll, is true.
const std::array<std::string, 4> tests_together{
    "vote.sync.any.pred %p0, %p1, -1;", "bar.red.or.pred %p0, 0, %p1;",
    "selp.u32 %r2, 1, 0, %p1; shfl.sync.idx.b32 %r2, %r2, 0, 31, -1; setp.ne.u32 %p0, %r2, 0;",
    R"(selp.u32 %r2, 1, 0, %p1; setp.eq.u32 %p2, %tid.x, 0; @%p2 st.shared.u32 [relay], %r2; bar.sync 0; )"
    R"(ld.shared.u32 %r2, [relay]; bar.sync 0; setp.ne.u32 %p0, %r2, 0;)"};

Job wait_together(const std::string& test, const std::string& raise) {
  return {".shared .u32 relay; setp.ne.u32 %p0, %ctaid.x, 0; @%p0 bra L;" + raise + R"(ret;
    L: mad.wide.u32 %rd0, %tid.x, 4, %cells; ld.relaxed.gpu.u32 %r0, [%rd0]; setp.eq.u32 %p1, %r0, 0;
    red.global.add.u32 [%cells+128], 1;)" +
              test + "@%p0 bra L;",
          3, 32, Cells(33)};
}

TEST_P(Waiting, AWaitThroughAVoteAShuffleOrABarrierSeesTheNewestValueInTheEnd) {
  for (const std::string& test : tests_together) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      sim::Settings settings = under(GetParam(), seed);
      settings.schedule.weak = true;
      const Ran ran = test::run(wait_together(test, "st.relaxed.gpu.u32 [%mine], 1;"), settings);
      ASSERT_TRUE(ran.findings.empty()) << test << " with seed " << seed;
    }
  }
}

TEST_P(Waiting, SuchAWaitIsStuckIfNobodyWrites) {
  for (const std::string& test : tests_together)
    EXPECT_EQ(run(wait_together(test, "")).end, sim::KernelEnd::stuck) << test;
}

TEST_P(Waiting, NoOneCellIsBlamedIfTheWaitIsOnSeveralThatDiffer) {
  const std::string own = "L: ld.relaxed.gpu.u32 %r0, [%mine]; setp.eq.u32 %p1, %r0, 0;";
  Cells flags(32, 1);
  flags.back() = 0;
  for (const std::string& test : {tests_together[0], tests_together[1]}) {
    expect_hang(run({own + test + "@%p0 bra L;", 1, 32, flags}), "several values in cells", 1);
    expect_hang(run({own + test + "@%p0 bra L;", 1, 32, Cells(32)}), "cells[0] (now 0)", 1);
  }
  expect_hang(run({own + "@%p1 bra L;", 1, 32, flags}), "cells[31] (now 0)", 1);
  expect_hang(run({own + "ld.relaxed.gpu.u32 %r1, [%cells+124]; setp.eq.or.u32 %p1, %r1, 0, %p1; "
                         "@%p1 bra L;",
                   1, 1, flags}),
              "several values in cells", 1);
}

TEST_P(Waiting, ALoopThatAdvancesOnlyInMemoryIsNoHang) {
  const std::string body =
      "L: atom.global.add.u32 %r0, [%cells], 1; setp.lt.u32 %p0, %r0, 999; @%p0 bra L;";
  EXPECT_EQ(cells_after_clean({body})[0], 1000U);
}

TEST_P(Waiting, AContendedLockLetsEveryThreadThrough) {
  const std::string body = R"(
    L: atom.acquire.gpu.cas.b32 %r0, [%cells], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra L;
    ld.global.u32 %r1, [%cells+4]; add.u32 %r1, %r1, 1; st.global.u32 [%cells+4], %r1;
    st.release.gpu.u32 [%cells], 0;)";
  EXPECT_EQ(cells_after_clean({body, 3, 40, Cells(2)}), (Cells{0, 120}));
}

TEST_P(Waiting, TwoThreadsThatEachHoldTheOthersLockAreStuck) {
  const Ran ran = run({R"(atom.global.exch.b32 %r0, [%mine], 1; bar.sync 0;
    xor.b32 %r1, %t, 1; mad.wide.u32 %rd0, %r1, 4, %cells;
    L: atom.global.cas.b32 %r0, [%rd0], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra L;)",
                       1, 2});
  EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
  expect_hang(ran, "stuck in a loop that polls cells[", 3);
}

TEST_P(Waiting, ABarrierAcrossMoreBlocksThanFitIsStuck) {
  const Ran ran = run({R"(red.global.add.u32 [%cells], 1;
    L: ld.relaxed.gpu.u32 %r0, [%cells]; setp.lt.u32 %p0, %r0, %nctaid.x; @%p0 bra L;)",
                       1000, 1});
  EXPECT_EQ(ran.end, sim::KernelEnd::stuck);
  EXPECT_CONTAINS(only(ran.findings).why, "blocks have not started");
}

const std::string probe_every_cell = R"(mov.u32 %r1, %t;
  L: add.u32 %r1, %r1, 1; and.b32 %r1, %r1, 7; mad.wide.u32 %rd0, %r1, 4, %cells;
  ld.relaxed.gpu.u32 %r0, [%rd0]; setp.eq.u32 %p0, %r0, 0;)";

TEST_P(Waiting, GoingRoundAFullTableIsStuck) {
  expect_hang(run({probe_every_cell + "@%p0 bra L;", 3, 40}), "coming back to the same state", 3);
  expect_hang(run({probe_every_cell + "vote.sync.all.pred %p1, %p0, 15; @%p1 bra L;", 1, 4}),
              "coming back to the same state", 3);
}

TEST_P(Waiting, GoingRoundUntilASlowThreadWritesIsNoHang) {
  const std::string slow = R"(setp.ne.u32 %p1, %t, 0; @%p1 bra PROBE; mov.u32 %r2, 0;
    COUNT: add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 9000; @%p1 bra COUNT;
    st.relaxed.gpu.u32 [%cells+20], 1; ret; PROBE: )";
  EXPECT_EQ(cells_after_clean({slow + probe_every_cell + "@%p0 bra L;", 2, 2})[5], 1U);
}

TEST_P(Waiting, RepeatingBesideAThreadThatCountsIsNoHang) {
  for (const std::string meet :
       {"bar.red.or.pred %p0, 0, %p1;", "vote.sync.any.pred %p0, %p1, 3;"}) {
    const std::string body =
        "mul.lo.u32 %r1, %t, 3000; L: sub.u32 %r1, %r1, %t; setp.ne.u32 %p1, %r1, 0;" + meet +
        "@%p0 bra L; st.global.u32 [%mine], 1;";
    EXPECT_EQ(cells_after_clean({body, 1, 2, Cells(2)}), (Cells{1, 1}));
  }
}

TEST_P(Waiting, WatchingTheClockIsNoHang) {
  EXPECT_EQ(cells_after_clean({"L: mov.u64 %rd0, %clock64; setp.lt.u64 %p0, %rd0, 2000000; @%p0 "
                               "bra L; st.global.u32 [%cells], 1;"})[0],
            1U);
}

TEST_P(Waiting, AnEndlessLoopThatKeepsWorkingSpendsTheBudgetAndIsNotCalledStuck) {
  sim::Settings settings = under(GetParam());
  settings.max_steps = 10'000;
  const Job job{"L: atom.global.add.u32 %r0, [%cells], 2; setp.ne.u32 %p0, %r0, 1; @%p0 bra L;"};
  EXPECT_THROW(test::run(job, settings), sim::CannotSimulate);
}

}  // namespace
}  // namespace atomlab::test

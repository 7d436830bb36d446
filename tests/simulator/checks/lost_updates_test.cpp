// Which writes of a trace are called lost.

#include <gtest/gtest.h>

#include <algorithm>

#include "simulator/support.hpp"

namespace atomlab::test {
namespace {

// Each thread adds 1 to the first cell, in one step or in two.
void expect_lost_updates_to_explain_the_sum(const char* body, const sim::Schedule& schedule) {
  constexpr unsigned blocks = 2, threads = 5;
  const Ran ran =
      run({body, blocks, threads}, {.schedule = schedule, .trace = true, .trace_steps = 99});
  unsigned lost = 0;
  for (const sim::TraceStep& step : ran.record.trace)
    lost += std::ranges::count(step.lanes, true, &sim::TraceLane::is_lost);
  EXPECT_EQ(lost, blocks * threads - ran.cells[0]) << sim::flags_of(schedule);
}

TEST(LostUpdates, AreThoseThatTheSumLacks) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    for (const char* body :
         {"ld.global.u32 %r0, [%cells];\nadd.u32 %r0, %r0, 1; st.global.u32 [%cells], %r0;",
          "atom.global.add.u32 %r0, [%cells], 1;"})
      expect_lost_updates_to_explain_the_sum(body, {sim::Schedule::random, seed});
  }
}

}  // namespace
}  // namespace atomlab::test

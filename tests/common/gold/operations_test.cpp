#include "gold/operations.hpp"

#include <gtest/gtest.h>

#include <climits>

#include "gold/outcome.hpp"

namespace atomlab::gold {
namespace {

TEST(Operations, IncRollsOverAtItsLimit) {
  EXPECT_EQ(apply(Op::inc, 0U, 1U), 1U);
  EXPECT_EQ(apply(Op::inc, 1U, 1U), 0U);
  EXPECT_EQ(apply(Op::inc, 9U, 3U), 0U);
  EXPECT_EQ(apply(Op::inc, 0U, 0U), 0U);
  EXPECT_EQ(apply(Op::inc, UINT_MAX, UINT_MAX), 0U);
  EXPECT_EQ(apply(Op::inc, -5, 3), 0) << "it compares as unsigned";
}

TEST(Operations, DecRollsUnderToItsLimit) {
  EXPECT_EQ(apply(Op::dec, 0U, 7U), 7U);
  EXPECT_EQ(apply(Op::dec, 7U, 7U), 6U);
  EXPECT_EQ(apply(Op::dec, 8U, 7U), 7U);
}

TEST(Operations, SumsWrapAround) {
  EXPECT_EQ(apply(Op::add, INT_MAX, 1), INT_MIN);
  EXPECT_EQ(apply(Op::sub, INT_MIN, 1), INT_MAX);
  EXPECT_EQ(apply(Op::sub, 0, INT_MIN), INT_MIN);
}

TEST(Operations, MinAndMaxFollowTheSignOfTheType) {
  EXPECT_EQ(apply(Op::min, 1, -1), -1);
  EXPECT_EQ(apply(Op::min, 1U, UINT_MAX), 1U);
  EXPECT_EQ(apply(Op::max, 1, -1), 1);
}

TEST(Operations, CasStoresOnlyOnAMatch) {
  EXPECT_EQ(apply(Op::cas, 3, 9, 3), 9);
  EXPECT_EQ(apply(Op::cas, 3, 9, 4), 3);
}

TEST(Operations, GiveTheForumsNumbers) {
  EXPECT_EQ(apply_times(4, Op::inc, 1U, 1U), 1U);
  EXPECT_EQ(apply_times(5, Op::inc, 1U, 1U), 0U);
  EXPECT_EQ(apply_times(32, Op::add, 0, 10), 320);
  EXPECT_EQ(apply_times(32, Op::sub, 0, 10), -320);
}

using Violations = std::vector<std::string>;

TEST(Outcome, AnotherNumberThanTheWantedOneIsALogicBug) {
  Outcome outcome{{main_fact("counter", 3), {"lost", 1}, {"spare", 9}}};
  outcome.want({3, 1});
  EXPECT_EQ(outcome.caveat, Caveat::none);
  EXPECT_TRUE(outcome.wanted.empty());
  outcome.want({4, 1});
  EXPECT_EQ(outcome.caveat, Caveat::logic_bug);
  EXPECT_EQ(to_text(outcome.wanted), "counter 4, lost 1");
  EXPECT_EQ(outcome.violations, Violations{});
}

TEST(Outcome, NamesTheFirstElementThatDiffers) {
  const std::vector values{4, 5, 6};
  Outcome outcome;
  outcome.require_each_equal(values, "these hold", values);
  outcome.require_each_equal(values, "each has its own", {4, 7, 8});
  outcome.require_each_equal(values, "all have 4", 4);
  EXPECT_EQ(outcome.violations, (Violations{"each has its own, but number 1 has 5 in place of 7",
                                            "all have 4, but number 1 has 5 in place of 4"}));
}

TEST(Outcome, ARangeIncludesBothItsEnds) {
  const std::vector values{4, 5, 6};
  Outcome outcome;
  outcome.require_each_between(values, "4 to 6", 4, 6);
  outcome.require_each_between(values, "5 to 6", 5, 6);
  outcome.require_each_between(values, "4 to 5", 4, 5);
  EXPECT_EQ(outcome.violations,
            (Violations{"5 to 6, but number 0 has 4", "4 to 5, but number 2 has 6"}));
}

}  // namespace
}  // namespace atomlab::gold

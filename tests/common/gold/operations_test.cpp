#include "gold/operations.hpp"

#include <gtest/gtest.h>

#include <climits>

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

}  // namespace
}  // namespace atomlab::gold

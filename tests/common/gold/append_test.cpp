#include "gold/append.hpp"

#include <gtest/gtest.h>

#include "support/command.hpp"

namespace atomlab::gold {
namespace {

constexpr unsigned blank = poison<unsigned>;

std::string verdict(const std::vector<unsigned>& slots, std::size_t capacity) {
  return check_append({7, 8, 8, 9}, slots, capacity).value_or("accepted");
}

TEST(Append, AcceptsAnyOrder) { EXPECT_EQ(verdict({8, 9, 7, 8, blank}, 5), "accepted"); }
TEST(Append, AcceptsAnyItemsThatFit) { EXPECT_EQ(verdict({9, 8, blank}, 2), "accepted"); }

TEST(Append, RejectsAnUnwrittenSlot) {
  EXPECT_CONTAINS(verdict({8, blank, 7, 8}, 4), "slot 1 of 4 was never written");
}
TEST(Append, RejectsARepeatedItem) { EXPECT_CONTAINS(verdict({8, 8, 8, 9}, 4), "slot 2 holds 8"); }
TEST(Append, RejectsAForeignItem) {
  EXPECT_CONTAINS(verdict({7, 8, 8, 3}, 4), "no thread offered");
}
TEST(Append, RejectsAWritePastTheCapacity) {
  EXPECT_CONTAINS(verdict({9, 8, 7}, 2), "past the capacity of 2");
}
TEST(Append, RejectsAWritePastTheCount) {
  EXPECT_CONTAINS(verdict({7, 8, 8, 9, 9}, 5), "past the item count of 4");
}

TEST(Append, ARacyOneMayLoseAndRepeatItemsButNotInventOrSpillThem) {
  const std::vector<unsigned> offered{9, 7, 8};
  EXPECT_EQ(check_racy_append(offered, {9, blank, 9, blank}, 3), std::nullopt);
  EXPECT_EQ(check_racy_append(offered, {7, 3}, 2), "slot 1 holds 3, which no thread offered");
  EXPECT_EQ(check_racy_append(offered, {7, 8, 9}, 2), "slot 2 holds 9, past the capacity");
}

}  // namespace
}  // namespace atomlab::gold

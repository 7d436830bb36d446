#include "gold/serial_order.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <utility>

#include "support/command.hpp"

namespace atomlab::gold {
namespace {

std::string explain_adds(const std::vector<int>& returned, int final) {
  return explain(0, returned, final, Op::add, 1).value_or("explained");
}

TEST(SerialOrder, AcceptsTicketsInAnyOrder) {
  EXPECT_EQ(explain_adds({2, 0, 3, 1}, 4), "explained");
}

TEST(SerialOrder, RejectsALostUpdate) {
  EXPECT_CONTAINS(explain_adds({0, 1, 2, 3}, 3), "the final value is 3");
  EXPECT_CONTAINS(explain_adds({0, 0, 1, 2}, 3), "thread 1 got 0");
}

TEST(SerialOrder, RejectsADuplicatedTicket) {
  EXPECT_CONTAINS(explain_adds({0, 1, 2, 2}, 4), "thread 3 got 2");
}

TEST(SerialOrder, RejectsAnImpossibleValue) {
  EXPECT_CONTAINS(explain_adds({0, 1, 77, 2}, 4), "thread 2 got 77");
}

TEST(SerialOrder, RejectsACycleThatNoOrderReaches) {
  // Threads 1 and 2 each claim to have got the other's value from an exchange.
  const std::vector<Transition> exchanges{{0, 5, 0}, {7, 6, 1}, {6, 7, 2}};
  EXPECT_CONTAINS(explain(0, exchanges, 5).value_or(""), "thread 1 got 7");
}

TEST(SerialOrder, TakesWhatEachThreadStored) {
  const std::vector<int> stored{5, 6, 7};
  EXPECT_EQ(explain(0, {7, 0, 6}, stored, 5), std::nullopt);
  EXPECT_CONTAINS(explain(0, {7, 0, 6}, stored, 7).value_or(""), "lead from 0 to 5");
  EXPECT_CONTAINS(explain(0, {0, 0, 6}, stored, 7).value_or(""), "thread 1 got 0");
}

TEST(SerialOrder, NoThreadsLeaveTheInitialValue) {
  EXPECT_EQ(explain_adds({}, 0), "explained");
  EXPECT_CONTAINS(explain_adds({}, 1), "the final value is 1");
}

TEST(SerialOrder, HandlesAMillionThreads) {
  std::vector<int> tickets(1 << 20);
  std::iota(tickets.begin(), tickets.end(), 0);
  std::shuffle(tickets.begin(), tickets.end(), std::mt19937(1));  // NOLINT(*-seed): repeatable
  EXPECT_EQ(explain_adds(tickets, 1 << 20), "explained");
  tickets[900'000] = tickets[5];
  EXPECT_CONTAINS(explain_adds(tickets, 1 << 20), "thread ");
}

// Operations 0 to 10 are CUDA's; 11 is the divide that is built from CAS.
TEST(SerialOrder, AgreesWithTryingEveryPermutation) {
  int accepted = 0;
  constexpr int cases = 12'000;
  for (int seed = 0; seed < cases; ++seed) {
    std::mt19937 random(seed);
    const auto small = [&] { return static_cast<int>(random() % 6) - 2; };
    const std::size_t n = 1 + random() % 6;
    std::vector<int> operands(n);
    std::vector<int> compares(n);
    std::ranges::generate(operands, small);
    std::ranges::generate(compares, small);
    const auto update = [&](int old, std::size_t t) {
      return seed % 12 == 11 ? old / 2 : apply(Op(seed % 12), old, operands[t], compares[t]);
    };

    std::vector<std::size_t> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    const int initial = small();
    int final = initial;
    std::vector<int> returned(n);
    for (const std::size_t t : order) final = update(returned[t] = final, t);
    for (auto damage = random() % 3; damage > 0; --damage) {
      (random() % 4 == 0 ? final : returned[random() % n]) = small();
    }

    bool possible = false;
    std::ranges::sort(order);
    do {
      int value = initial;
      const auto takes_turn = [&](std::size_t t) {
        return returned[t] == std::exchange(value, update(value, t));
      };
      possible = std::ranges::all_of(order, takes_turn) && value == final;
    } while (!possible && std::next_permutation(order.begin(), order.end()));

    ASSERT_EQ(!explain(initial, returned, final, update), possible) << "seed " << seed;
    accepted += possible ? 1 : 0;
  }
  EXPECT_GT(accepted, cases / 4);
  EXPECT_LT(accepted, cases * 3 / 4);
}

}  // namespace
}  // namespace atomlab::gold

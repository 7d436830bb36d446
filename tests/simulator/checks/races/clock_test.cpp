#include "checks/races/clock.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace atomlab::sim {
namespace {

bool reaches(const Clock& clock, Clock::Key key, Clock::Time time) {
  return clock.reaches({{{key, time}}});
}

TEST(Clock, AgreesWithArraysThroughEagerAndDeferredJoins) {
  constexpr std::size_t keys = 2000;
  constexpr std::size_t cells = 8;  // these only absorb; the others raise and join
  int deferred = 0;
  for (int seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    std::vector<Clock> clocks(3 * cells);
    std::vector arrays(clocks.size(), std::vector<Clock::Time>(keys));
    for (int step = 0; step < 600; ++step) {
      const std::size_t to = random() % clocks.size();
      const std::size_t from = random() % clocks.size();
      for (int n = 0; n < 100; ++n) {
        const std::size_t key = random() % keys;
        const Clock::Time time = 1 + random() % (step + 1);
        to < cells ? clocks[to].absorb(clocks[from], key, time) : clocks[to].raise(key, time);
        arrays[to][key] = std::max(arrays[to][key], time);
      }
      if (to >= cells) clocks[to].join(clocks[from]);
      for (std::size_t k = 0; k < keys; ++k)
        arrays[to][k] = std::max(arrays[to][k], arrays[from][k]);

      deferred += clocks[to].is_deferred() ? 1 : 0;
      const std::size_t key = random() % keys;
      ASSERT_FALSE(clocks[to].quickly_reaches({{{key, arrays[to][key] + 1}}})) << "seed " << seed;
      if (random() % 8 != 0) continue;
      for (std::size_t k = 0; k < keys; ++k) {
        ASSERT_EQ(reaches(clocks[to], k, std::max(arrays[to][k], 1U)), arrays[to][k] > 0)
            << "seed " << seed;
        ASSERT_FALSE(reaches(clocks[to], k, arrays[to][k] + 1)) << "seed " << seed;
      }
    }
  }
  EXPECT_GT(deferred, 0);
}

TEST(Clock, KnowsEveryEarlierHolderOfALockWithoutJoining) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same test on every run
  std::vector<Clock> threads(2000);
  std::vector<Clock> locks(64);
  std::vector<std::vector<Clock::Entry>> holders(locks.size());
  int deferred = 0;
  for (Clock::Time time = 1; time <= 20'000; ++time) {
    const std::size_t thread = random() % threads.size();
    const std::size_t lock = random() % locks.size();
    threads[thread].join(locks[lock]);
    if (const auto& earlier = holders[lock]; !earlier.empty()) {
      ASSERT_TRUE(threads[thread].quickly_reaches({{earlier[random() % earlier.size()]}})) << time;
    }
    deferred += threads[thread].is_deferred() ? 1 : 0;
    locks[lock].absorb(threads[thread], thread, time);
    holders[lock].push_back({thread, time});
  }
  EXPECT_GT(deferred, 10'000);
}

TEST(Clock, ALongChainOfDeferredJoinsNeedsNoDeepRecursion) {
  for (const bool is_read : {false, true}) {
    Clock evens;
    Clock odds;
    for (Clock::Key key = 0; key < 2000; ++key) (key % 2 == 0 ? evens : odds).absorb({}, key, 1);
    evens.absorb(odds, 7, 1);
    for (Clock::Time time = 1; time <= 300'000; ++time) evens.absorb({}, 7, time);
    EXPECT_TRUE(evens.is_deferred());
    if (is_read) {
      EXPECT_TRUE(reaches(evens, 1, 1));
      EXPECT_FALSE(evens.is_deferred());
    }
  }
}

}  // namespace
}  // namespace atomlab::sim

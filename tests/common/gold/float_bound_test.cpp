#include <gtest/gtest.h>

#include <random>

#include "../../../samples/08_float_sums/gold.hpp"

namespace atomlab::gold {
namespace {

template <class T>
T sum_in_order(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), T{0});
}

// Magnitudes from 2^-spread to 2^(spread + 1), of either sign.
std::vector<float> random_items(std::size_t count, int spread, std::mt19937& random) {
  std::uniform_real_distribution<float> significand(1, 2);
  std::uniform_int_distribution exponent(-spread, spread);
  std::vector<float> values(count);
  for (float& value : values) {
    value = significand(random);
    value = std::ldexp(value, exponent(random));
    if (random() % 2 == 0) value = -value;
  }
  return values;
}

class FloatBoundSeeded : public testing::TestWithParam<unsigned> {
 protected:
  std::mt19937 random{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Seeds, FloatBoundSeeded, testing::Values(1U, 2U, 3U));

TEST_P(FloatBoundSeeded, HoldsForRandomOrdersAndTrees) {
  int rounded = 0;
  for (const std::size_t count : {1, 2, 3, 11, 100, 2000}) {
    for (const int spread : {0, 12, 40}) {
      SCOPED_TRACE(testing::Message() << count << " items, spread " << spread);
      const std::vector<float> values = random_items(count, spread, random);
      std::vector<float> order = values;
      for (int shuffle = 0; shuffle < 20; ++shuffle) {
        std::ranges::shuffle(order, random);
        EXPECT_TRUE(within_bound(values, sum_in_order<float>(order)));
        EXPECT_TRUE(within_bound(values, sum_in_order<double>(order)));
        EXPECT_TRUE(within_bound(values, pairwise(order)));
        if (sum_in_order<float>(order) != sum_in_order<float>(values)) ++rounded;
      }
    }
  }
  EXPECT_GT(rounded, 0) << "no order changed a sum, so the bound was never needed";
}

TEST_P(FloatBoundSeeded, RejectsALostAddend) {
  const std::vector<float> values = random_items(100, 2, random);
  for (std::ptrdiff_t lost = 0; lost < std::ssize(values); ++lost) {
    std::vector<float> rest = values;
    rest.erase(rest.begin() + lost);
    EXPECT_FALSE(within_bound(values, sum_in_order<float>(rest))) << lost;
    EXPECT_FALSE(within_bound(values, sum_in_order<double>(rest))) << lost;
  }
}

TEST(FloatBound, RejectsNanAndInfinity) {
  const std::vector<float> values{1, 2, 3};
  EXPECT_TRUE(within_bound(values, 6.0F));
  EXPECT_FALSE(within_bound(values, std::numeric_limits<float>::quiet_NaN()));
  EXPECT_FALSE(within_bound(values, std::numeric_limits<double>::quiet_NaN()));
  EXPECT_FALSE(within_bound(values, std::numeric_limits<float>::infinity()));
}

TEST(FloatBound, TheWorstOrderReachesIt) {
  std::vector<float> values(11, 1);
  values.front() = 1 << 24;
  const auto worst = sum_in_order<float>(values);
  EXPECT_EQ(worst, values.front());
  EXPECT_TRUE(within_bound(values, worst));
  EXPECT_FALSE(within_bound(values, std::nextafter(worst, 0.0F)));
}

TEST(FloatBound, ReturnedValuesCatchALostAddendThatTheBoundAllows) {
  const atomlab::Run run({{"blocks", 1}, {"threads", 3}, {"big", 1 << 24}, {"hundredths", 100}});
  const float big = 1 << 24;
  EXPECT_TRUE(judge_any_order(run, big + 2, {0, 2, 1}).violations.empty());
  // Both small items replaced 0, so one was lost.
  EXPECT_TRUE(within_bound(items(run), big));
  EXPECT_FALSE(judge_any_order(run, big, {0, 1, 0}).violations.empty());
}

}  // namespace
}  // namespace atomlab::gold

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

#include "atomics/scatter_add.cuh"
#include "support.hpp"

namespace atomlab::test {
namespace {

using atomics::Accuracy;

// A sum of finite floats as one long binary number, with a counter for each of its digits.
class TrueSum {
 public:
  void add(float value) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    digits_.at(exponent - 24 - lowest) += std::llround(std::ldexp(fraction, 24));
  }

  float nearest() const {
    auto bits = digits_;
    const auto carry_up = [&] {
      for (std::size_t n = 0; n + 1 < bits.size(); ++n) {
        bits[n + 1] += bits[n] >> 1;
        bits[n] &= 1;
      }
    };
    carry_up();
    const bool is_negative = bits.back() < 0;
    for (long long& bit : bits) bit = is_negative ? -bit : bit;
    carry_up();
    int top = bits.size() - 1;
    while (top > 0 && bits[top] == 0) --top;
    // Fifty bits, and then a half of the last for any that are left, round as the whole would.
    double magnitude = 0;
    const int cut = std::max(top - 50, 0);
    for (int n = top; n >= cut; --n) magnitude += std::ldexp(bits[n], n + lowest);
    if (std::count(bits.begin(), bits.begin() + cut, 1) > 0)
      magnitude += std::ldexp(0.5, cut + lowest);
    return static_cast<float>(is_negative ? -magnitude : magnitude);
  }

 private:
  static constexpr int lowest = -175;
  std::array<long long, 350> digits_{};
};

struct Pairs {
  std::vector<int> keys;
  std::vector<float> values;
};

// Only large inputs come to some plans by themselves. Less room brings a small one to them.
enum class Room { usual, no_cheap_cells, sparse };

struct Call {
  Accuracy accuracy;
  Room room = Room::usual;
  int key_offset = 0, value_offset = 0;  // in items, from an aligned address
};

struct Result {
  std::vector<float> sums;
  atomics::detail::ScatterPlan plan;  // of a call with more than most_short_pairs
};

// Each array ends where its allocation does.
Result run(Pairs pairs, std::size_t bins, const Call& call) {
  const std::size_t size = pairs.keys.size();
  pairs.keys.insert(pairs.keys.begin(), call.key_offset, 0);
  pairs.values.insert(pairs.values.begin(), call.value_offset, 1e30F);
  const DeviceBuffer keys("keys", pairs.keys);
  const DeviceBuffer values("values", pairs.values);
  const DeviceBuffer<float> sums("sums", bins);
  const DeviceBuffer<char> scratch("scratch",
                                   atomics::scatter_add_scratch(size, bins, call.accuracy));
  auto job =
      atomics::detail::scatter_job(keys.get() + call.key_offset, values.get() + call.value_offset,
                                   size, sums.get(), bins, call.accuracy, scratch.get());
  if (call.room != Room::usual) job.few_cells = 0;
  if (call.room == Room::sparse) job.is_sparse = true;
  check(atomics::detail::scatter_add(job, nullptr), "scatter_add");
  Result result{sums.to_host()};
  if (size > atomics::detail::most_short_pairs) {
    check(cudaMemcpy(&result.plan, scratch.get(), sizeof result.plan, cudaMemcpyDeviceToHost),
          "copying the plan");
  }
  return result;
}

// Some keys are out of range, some come in runs, and some values cancel an earlier one.
Pairs random_pairs(std::size_t size, int bins, unsigned exponents, std::mt19937& random) {
  Pairs pairs;
  const unsigned bottom = random() % (251 - exponents);
  for (std::size_t i = 0; i < size; ++i) {
    const unsigned kind = i == 0 ? 2 : random() % 4;
    const unsigned bits = (random() & 0x807FFFFF) | (bottom + random() % exponents) << 23;
    pairs.keys.push_back(kind < 2 ? pairs.keys.back() : int(random() % (bins + 2)) - 1);
    pairs.values.push_back(kind == 0 ? -pairs.values.back() : std::bit_cast<float>(bits));
  }
  return pairs;
}

// Normally distributed, but for one of 1e20 with the key given.
Pairs pairs_with_outlier(std::size_t size, int bins, int key, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  Pairs pairs;
  for (std::size_t i = 0; i < size; ++i) {
    pairs.keys.push_back(i == size / 2 ? key : int(random() % bins));
    pairs.values.push_back(i == size / 2 ? 1e20F : normal(random));
  }
  return pairs;
}

// The bounds of docs/reference/helpers.md, which speak of nothing but the bin's own values.
void expect_accurate(const Pairs& pairs, const std::vector<float>& sums, Accuracy accuracy) {
  std::vector<std::pair<unsigned, float>> sorted;
  sorted.reserve(pairs.keys.size());
  for (std::size_t i = 0; i < pairs.keys.size(); ++i)
    sorted.emplace_back(pairs.keys[i], pairs.values[i]);
  std::ranges::sort(sorted);
  auto next = sorted.begin();
  for (unsigned key = 0; key < sums.size(); ++key) {
    const float found = sums[key];
    if (next == sorted.end() || next->first != key) {
      ASSERT_EQ(std::bit_cast<unsigned>(found), 0U) << key;
      continue;
    }
    TrueSum sum;
    double count = 0, largest = 0;
    for (; next != sorted.end() && next->first == key; ++next, ++count) {
      sum.add(next->second);
      largest = std::max<double>(largest, std::abs(next->second));
    }
    const float nearest = sum.nearest();
    if (accuracy == Accuracy::exact || count <= 2) {
      ASSERT_EQ(std::bit_cast<unsigned>(found), std::bit_cast<unsigned>(nearest)) << key;
    } else if (found != nearest) {
      const double cut = (count - 1) * largest * 0x1p-61 * sorted.size();
      const double roundings = 0x1p-24 * (std::abs(nearest) + double{std::abs(found)});
      ASSERT_TRUE(std::isfinite(found)) << key;
      ASSERT_LE(std::abs(double{found} - nearest), cut + roundings) << key;
    }
  }
}

// Returns the plan of fixed_point.
auto expect_accurate_in_any_order(Pairs pairs, int bins, unsigned seed, Room room = Room::usual) {
  SCOPED_TRACE(testing::Message() << pairs.keys.size() << " pairs, " << bins << " bins, seed "
                                  << seed);
  const Call exact{Accuracy::exact, room, int(seed % 4), int(seed / 4 % 4)};
  expect_accurate(pairs, run(pairs, bins, exact).sums, Accuracy::exact);
  const Result fixed = run(pairs, bins, {Accuracy::fixed_point, room});
  expect_accurate(pairs, fixed.sums, Accuracy::fixed_point);
  std::ranges::reverse(pairs.keys);
  std::ranges::reverse(pairs.values);
  EXPECT_EQ(run(pairs, bins, {Accuracy::fixed_point, room, 1, 2}).sums, fixed.sums);
  return fixed.plan;
}

auto expect_within_bounds(std::size_t size, int bins, unsigned exponents, unsigned seed,
                          Room room = Room::usual) {
  std::mt19937 random(seed);
  return expect_accurate_in_any_order(random_pairs(size, bins, exponents, random), bins, seed,
                                      room);
}

TEST(ScatterAdd, MeetsItsBoundsForAnyLengthAlignmentAndRange) {
  unsigned seed = 0;
  under_each_schedule([&] {
    for (const std::size_t size : {0, 1, 130}) expect_within_bounds(size, 3, 250, ++seed);
    expect_within_bounds(20, 5000, 30, ++seed);
    expect_within_bounds(1100, 300, 250, ++seed);
    expect_within_bounds(4200, 500, 60, ++seed);
  });
  expect_within_bounds(17'000, 40, 5, ++seed);
  if (simulated()) return;
  for (const int bins : {1, 300, 70'000, 900'000, 5'000'000})
    expect_within_bounds(1'000'003, bins, 250, ++seed);
  for (const int bins : {1, 4097, 5'000'000}) expect_within_bounds(4096, bins, 250, ++seed);
  for (const int bins : {50'000, 600'000}) expect_within_bounds(9'000'001, bins, 100, ++seed);
  std::mt19937 random(++seed);
  for (int n = 0; n < 100; ++n) {
    const std::size_t size = random() % (2 << random() % 17);
    const int bins = 1 + random() % (2 << random() % 20);
    expect_within_bounds(size, bins, 1 + random() % 250, ++seed);
  }
}

TEST(ScatterAdd, MeetsThemWhenEachBinHasItsOwnUnit) {
  unsigned seed = 0;
  under_each_schedule([&] {
    EXPECT_TRUE(expect_within_bounds(4200, 700, 90, ++seed, Room::no_cheap_cells).is_by_bin);
    EXPECT_TRUE(expect_within_bounds(4200, 5000, 60, ++seed, Room::sparse).is_by_bin);
  });
}

TEST(ScatterAdd, AHugeValueCostsNoOtherBinItsAccuracy) {
  unsigned seed = 0;
  for (const int key : {0, -1}) {
    expect_accurate_in_any_order(pairs_with_outlier(100, 10, key, ++seed), 10, 0);
    const Pairs pairs = pairs_with_outlier(4200, 300, key, ++seed);
    EXPECT_FALSE(expect_accurate_in_any_order(pairs, 300, 0, Room::no_cheap_cells).is_by_bin);
    if (simulated()) continue;
    for (const int bins : {256, 700'000, 3'000'000})
      expect_accurate_in_any_order(pairs_with_outlier(1'000'000, bins, key, ++seed), bins, 0);
  }
}

// The sums of these pairs under every plan. Keys out of range make the input long.
std::vector<std::vector<float>> sums_by_each_plan(Pairs pairs, int bins, Accuracy accuracy) {
  std::vector<std::vector<float>> all{run(pairs, bins, {accuracy}).sums};
  while (pairs.keys.size() <= atomics::detail::most_short_pairs) {
    pairs.values.push_back(pairs.keys.size() % 2 == 0 ? 1e-30F : 1e30F);
    pairs.keys.push_back(-1);
  }
  for (const Room room : {Room::usual, Room::no_cheap_cells, Room::sparse}) {
    all.push_back(run(pairs, room == Room::sparse ? 4200 : bins, {accuracy, room}).sums);
    all.back().resize(bins);
  }
  return all;
}

TEST(ScatterAdd, RoundsOnceAndKeepsSmallBinsBesideLargeOnes) {
  const Pairs pairs{{0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4},
                    {1, 0x1p-24F, 0x1p-140F, 1, 0x1p-24F, FLT_MAX, FLT_MAX, -FLT_MAX, 1e30F,
                     FLT_TRUE_MIN, -1e30F, FLT_MAX, FLT_MAX}};
  for (const std::vector<float>& sums : sums_by_each_plan(pairs, 5, Accuracy::exact))
    EXPECT_EQ(sums, (std::vector<float>{1 + 0x1p-23F, 1, FLT_MAX, FLT_TRUE_MIN, INFINITY}));
}

TEST(ScatterAdd, InfinitiesNansAndNearTiesComeOutAsInAFloatSum) {
  const Pairs pairs{{0, 0, 1, 2, 2, 3, 3, 4, 4, 7},
                    {INFINITY, 1, -INFINITY, INFINITY, -INFINITY, NAN, 2, 1, 0x1.000002p-24F, NAN}};
  for (const Accuracy accuracy : {Accuracy::fixed_point, Accuracy::exact}) {
    for (const std::vector<float>& sums : sums_by_each_plan(pairs, 5, accuracy)) {
      EXPECT_EQ(sums[0], INFINITY);
      EXPECT_EQ(sums[1], -INFINITY);
      EXPECT_TRUE(std::isnan(sums[2]) && std::isnan(sums[3]));
      EXPECT_EQ(sums[4], 1 + 0x1p-23F);
    }
  }
}

TEST(ScatterAdd, ScratchMemoryServesAnySmallerCall) {
  for (const Accuracy accuracy : {Accuracy::fixed_point, Accuracy::exact}) {
    for (std::size_t size = 1; size < std::size_t{1} << 32; size *= 3) {
      for (std::size_t bins = 1; bins < 1 << 25; bins *= 3) {
        const std::size_t bytes = atomics::scatter_add_scratch(size, bins, accuracy);
        EXPECT_LE(bytes, atomics::scatter_add_scratch(3 * size, bins, accuracy));
        EXPECT_LE(bytes, atomics::scatter_add_scratch(size, 3 * bins, accuracy));
        EXPECT_LE(bytes, atomics::scatter_add_scratch(size, bins));
      }
    }
  }
}

TEST(ScatterAdd, RefusesSizesPastItsLimits) {
  const int* const keys = nullptr;
  EXPECT_EQ(atomics::scatter_add(keys, nullptr, std::size_t{1} << 32, nullptr, 1, Accuracy::exact,
                                 nullptr),
            cudaErrorInvalidValue);
  EXPECT_EQ(
      atomics::scatter_add(keys, nullptr, 1, nullptr, (1 << 26) + 1, Accuracy::exact, nullptr),
      cudaErrorInvalidValue);
}

}  // namespace
}  // namespace atomlab::test

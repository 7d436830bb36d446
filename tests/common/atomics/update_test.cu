#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <limits>

#include "atomics/update.cuh"
#include "gold/serial_order.hpp"
#include "support.hpp"

namespace atomlab::test {
namespace {

enum class Op { mul, div, min, max, triple_and_add };
enum class Place { global, global_by_block, shared };

template <cuda::thread_scope scope, class T>
__device__ T fetch(Op op, T* cell, T operand) {
  switch (op) {
    case Op::mul: return atomics::fetch_mul<scope>(cell, operand);
    case Op::div: return atomics::fetch_div<scope>(cell, operand);
    case Op::min: return atomics::fetch_min<scope>(cell, operand);
    case Op::max: return atomics::fetch_max<scope>(cell, operand);
    default:
      return atomics::fetch_update<scope>(
          cell, [=](T old) { return (old < 1000 ? old * 3 : 0) + operand; });
  }
}

// Each thread swaps its operand for the value that its update replaced.
template <class T>
__global__ void update(Op op, Place place, T* cell, T* values) {
  T& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  if (place == Place::global) {
    value = fetch<cuda::thread_scope_device>(op, cell, value);
    return;
  }
  __shared__ T copy;
  if (threadIdx.x == 0) copy = *cell;
  __syncthreads();
  value = fetch<cuda::thread_scope_block>(op, place == Place::shared ? &copy : cell, value);
  __syncthreads();
  if (threadIdx.x == 0 && place == Place::shared) *cell = copy;
}

template <class T>
T gold_update(Op op, T old, T operand) {
  if (op == Op::triple_and_add) return (old < 1000 ? old * 3 : 0) + operand;
  if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    if (op == Op::mul) return std::bit_cast<T>(Unsigned(old) * Unsigned(operand));
    if (op == Op::div) return static_cast<T>(__int128{old} / operand);
  } else {
    if (op == Op::mul) return old * operand;
    if (op == Op::div) return old / operand;
    if (std::isnan(old) || std::isnan(operand)) return std::isnan(operand) ? old : operand;
    if (old == operand) return std::signbit(old) == (op == Op::min) ? old : operand;
  }
  return op == Op::min ? std::min(old, operand) : std::max(old, operand);
}

// Tells -0 from +0, but not one NaN from another: a GPU and a CPU make different ones.
template <class T>
std::int64_t key(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else {
    return std::isnan(value) ? -1 : std::bit_cast<std::int64_t>(double{value});
  }
}

constexpr std::size_t threads = 70;

// The threads take the operands in rotation. Some serial order must explain what they got back.
template <class T>
void expect_serial(Op op, T initial, const std::vector<T>& operands,
                   const std::optional<T>& wanted = {}) {
  SCOPED_TRACE(testing::Message() << "operation " << static_cast<int>(op) << " from " << initial);
  std::vector<T> offered(threads);
  for (std::size_t t = 0; t < threads; ++t) offered[t] = operands[t % operands.size()];
  under_each_schedule([&] {
    for (const Place place : {Place::global, Place::global_by_block, Place::shared}) {
      SCOPED_TRACE(testing::Message() << "place " << static_cast<int>(place));
      const DeviceValue cell("cell", initial);
      const DeviceBuffer values("values", offered);
      const unsigned blocks = place == Place::global ? 2 : 1;
      update<<<blocks, threads / blocks>>>(op, place, cell.get(), values.get());
      finish_launch();
      std::vector<gold::Transition> steps;
      for (const T old : values.to_host()) {
        const std::size_t t = steps.size();
        steps.push_back({key(old), key(gold_update(op, old, offered[t])), t});
      }
      EXPECT_EQ(gold::explain(key(initial), steps, key(cell.to_host())), Problem{});
      if (wanted) EXPECT_EQ(key(cell.to_host()), key(*wanted));
    }
  });
}

template <class T>
struct IntegerUpdate : testing::Test {};
using Integers = testing::Types<int, unsigned, long long, unsigned long long>;
TYPED_TEST_SUITE(IntegerUpdate, Integers);

TYPED_TEST(IntegerUpdate, ASerialOrderExplainsEachOperation) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  std::vector<T> odd = random_integers<T>(threads);
  for (T& value : odd) value |= 1;
  expect_serial<T>(Op::mul, 7, odd);
  expect_serial<T>(Op::mul, 7, {2, 3}, sizeof(T) == 4 ? std::optional<T>(0) : std::nullopt);
  expect_serial<T>(Op::div, Limits::max(), {1, 2, 1, 1, 3, 1, 1});
  expect_serial<T>(Op::div, Limits::max(), {T(-1)});
  expect_serial<T>(Op::min, Limits::max(), odd, *std::min_element(odd.begin(), odd.end()));
  expect_serial<T>(Op::max, Limits::min(), odd, *std::max_element(odd.begin(), odd.end()));
  expect_serial<T>(Op::triple_and_add, 1, {1, 2, 5});
}

TEST(SignedUpdate, TheLowestValueOverMinusOneIsItself) {
  expect_serial<int>(Op::div, INT_MIN, {-1}, INT_MIN);
  expect_serial<long long>(Op::div, LLONG_MIN, {-1}, LLONG_MIN);
}

TEST(SignedUpdate, DivisionRoundsTowardZero) {
  expect_serial<int>(Op::div, INT_MIN + 1, {1, -1, 1, -3, 1});
  expect_serial<long long>(Op::div, LLONG_MIN + 1, {1, -1, 7, -3, 1});
}

template <class T>
struct FloatUpdate : testing::Test {};
using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(FloatUpdate, Floats);

TYPED_TEST(FloatUpdate, ASerialOrderExplainsEachOperation) {
  using T = TypeParam;
  const std::vector<T> operands{T(1.1), T(-0.7), T(1.3), 1, T(-1.9)};
  expect_serial<T>(Op::mul, 3, operands);
  expect_serial<T>(Op::div, 3, operands);
  expect_serial<T>(Op::min, 3, operands, T(-1.9));
  expect_serial<T>(Op::max, -3, operands, T(1.3));
}

TYPED_TEST(FloatUpdate, ANanEndsTheLoopAndLosesToAnyNumber) {
  using T = TypeParam;
  const T nan = std::numeric_limits<T>::quiet_NaN();
  const T infinity = std::numeric_limits<T>::infinity();
  expect_serial<T>(Op::mul, 1, {2, nan}, nan);
  expect_serial<T>(Op::div, 0, {0}, nan);
  expect_serial<T>(Op::min, nan, {nan, infinity}, infinity);
  expect_serial<T>(Op::max, nan, {nan, -infinity}, -infinity);
  expect_serial<T>(Op::max, nan, {nan}, nan);
}

TYPED_TEST(FloatUpdate, TheTwoZerosDiffer) {
  using T = TypeParam;
  const T zero = 0;
  expect_serial<T>(Op::mul, zero, {-1}, zero);  // an even number of changes of sign
  expect_serial<T>(Op::min, zero, {zero, -zero}, -zero);
  expect_serial<T>(Op::max, -zero, {-zero, zero}, zero);
}

template <class T>
__global__ void divide_combined(T* dividends, const unsigned* divisors, std::size_t count) {
  std::uint64_t combined = 1;
  for (std::size_t i = 0; i < count; ++i)
    combined = atomics::CombineDivisors{}(combined, divisors[i]);
  atomics::fetch_div_combined(&dividends[threadIdx.x], combined);
}

template <class T>
void expect_same_as_one_by_one(const std::vector<unsigned>& divisors) {
  std::vector<T> dividends = random_integers<T>(64);
  dividends.insert(dividends.end(), {0, 1, T(-1), T(-7), INT_MAX, T(INT_MIN)});
  const DeviceBuffer cells("dividends", dividends);
  const DeviceBuffer on_device("divisors", divisors);
  divide_combined<<<1, cells.size()>>>(cells.get(), on_device.get(), divisors.size());
  finish_launch();
  for (T& x : dividends) {
    for (const unsigned divisor : divisors) x = static_cast<T>(std::int64_t{x} / divisor);
  }
  EXPECT_EQ(cells.to_host(), dividends) << testing::PrintToString(divisors);
}

TEST(CombineDivisors, IsExactForPositiveDivisors) {
  std::vector<std::vector<unsigned>> cases{{},
                                           {1},
                                           {2, 3, 7},
                                           {65536, 32768},
                                           {65535, 65537},
                                           {65536, 65536},
                                           {641, 6700417},
                                           {UINT_MAX, UINT_MAX, UINT_MAX},
                                           std::vector(70, 2U)};
  for (std::size_t count = 1; count < 10; ++count) {
    cases.push_back(random_integers<unsigned>(count, count));
    for (unsigned& divisor : cases.back()) divisor = divisor % 40 + 1;
  }
  under_each_schedule([&] {
    for (const std::vector<unsigned>& divisors : cases) {
      expect_same_as_one_by_one<int>(divisors);
      expect_same_as_one_by_one<unsigned>(divisors);
    }
  });
}

TEST(CombineDivisors, MayBeRegrouped) {
  const atomics::CombineDivisors combine;
  const std::vector<std::uint64_t> values{1,     3,        65535,      65536,
                                          65537, UINT_MAX, 1ULL << 32, 1ULL << 63};
  for (const auto a : values) {
    for (const auto b : values) {
      for (const auto c : values) EXPECT_EQ(combine(combine(a, b), c), combine(combine(c, b), a));
    }
  }
}

TEST(CombineDivisors, AWrappingProductWouldBeWrong) {
  const unsigned x = 1000, a = 641, b = 6700417;  // a * b is 2^32 + 1
  EXPECT_NE(x / atomics::Multiply{}(a, b), x / a / b);
  EXPECT_EQ(x / atomics::CombineDivisors{}(a, b), x / a / b);
}

TEST(CombineDivisors, FloatsHaveNoSuchRule) {
  const float x = 1, a = 7, b = 5;
  EXPECT_NE(x / atomics::Multiply{}(a, b), x / a / b);
}

}  // namespace
}  // namespace atomlab::test

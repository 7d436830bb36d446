// The helpers that take a whole array: select, select_ordered, partition, histogram and reduce.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>
#include <unordered_map>

#include "atomics/histogram.cuh"
#include "atomics/partition.cuh"
#include "atomics/reduce.cuh"
#include "atomics/select_ordered.cuh"
#include "examples.hpp"
#include "gold/append.hpp"
#include "support.hpp"

namespace atomlab::test {
namespace {

using atomics::Count;
using Byte = unsigned char;

struct Case {
  std::size_t size;
  std::size_t input_offset = 0;  // in items, from an aligned address
  std::size_t output_offset = 0;
  Count capacity = ~Count{0};
  cudaStream_t stream = nullptr;
};

std::ostream& operator<<(std::ostream& out, const Case& c) {
  return out << c.size << " items from offset " << c.input_offset << " to offset "
             << c.output_offset << ", capacity " << c.capacity;
}

// Empty, shorter than a vector, around each size of tile, and seeded random.
std::vector<Case> lengths() {
  std::vector<Case> cases{{0},    {0, 1}, {1},       {2, 1}, {15},  {17},
                          {1279}, {2048}, {4095, 1}, {4096}, {4097}};
  const std::size_t limit = simulated() ? 9'000 : 300'000;
  for (const auto random : random_integers<std::size_t>(2))
    cases.push_back({random % limit, random % 7});
  return cases;
}

// The items end where their allocation does, and have others before them that must not be counted.
template <class T>
struct Input {
  explicit Input(const Case& c) : Input(random_items(c.input_offset + c.size), c.input_offset) {}
  Input(const std::vector<T>& all, std::size_t offset)
      : items(all.begin() + offset, all.end()),
        buffer("input", all),
        on_device(buffer.get() + offset) {}

  static std::vector<T> random_items(std::size_t size) {
    const std::vector<Byte> bytes = random_integers<Byte>(size * sizeof(T), size);
    std::vector<T> all(size);
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<Byte*>(all.data()));
    return all;
  }

  std::vector<T> items;
  DeviceBuffer<T> buffer;
  const T* on_device;
};

// A stream of the test's own does not wait for the default one, in which the buffers were filled.
void run(const Case& c, const std::function<cudaError_t()>& call) {
  finish_launch();
  check(call(), "calling the helper");
  check(cudaStreamSynchronize(c.stream), "waiting for the helper");
}

struct Triple {
  unsigned x, y, z;
};

__host__ __device__ unsigned low_byte(std::uint64_t item) { return item % 256; }
__host__ __device__ unsigned low_byte(Triple item) { return item.z % 256; }

// Lists -1 and 3 do not exist.
struct Classify {
  template <class T>
  __host__ __device__ int operator()(T item) const {
    return static_cast<int>(low_byte(item) % 5) - 1;
  }
};

struct Below {
  unsigned limit;
  template <class T>
  __host__ __device__ bool operator()(T item) const {
    return low_byte(item) < limit;
  }
};

// Gold takes 32-bit items, so this numbers the distinct values, and keeps poison as poison.
class Numbering {
 public:
  template <class T>
  unsigned operator()(const T& item) {
    const std::string bytes(reinterpret_cast<const char*>(&item), sizeof item);
    if (bytes == std::string(sizeof item, static_cast<char>(poison_byte))) return poison<unsigned>;
    return numbers_.try_emplace(bytes, numbers_.size()).first->second;
  }

 private:
  std::unordered_map<std::string, unsigned> numbers_;
};

// With one list, selects the items whose low byte is below `limit`. With three, partitions.
template <class T, int n>
void expect_lists(const Case& c, unsigned limit = 128) {
  SCOPED_TRACE(testing::Message() << n << " lists, " << c);
  const Input<T> input(c);
  std::vector<DeviceBuffer<T>> slots;
  const DeviceBuffer<Count> counts("counts", n);
  atomics::Lists<T, n> lists;
  for (int k = 0; k < n; ++k) {
    slots.emplace_back("slots", c.output_offset + c.size + 1);
    lists.list[k] = {slots[k].get() + c.output_offset, counts.get() + k, c.capacity};
  }
  run(c, [&] {
    if constexpr (n == 1) {
      return atomics::select(input.on_device, c.size, lists.list[0], Below{limit}, c.stream);
    } else {
      return atomics::partition(input.on_device, c.size, lists, Classify{}, c.stream);
    }
  });

  for (int k = 0; k < n; ++k) {
    Numbering number;
    std::vector<unsigned> offered, found;
    for (const T& item : input.items) {
      if (n == 1 ? Below{limit}(item) : Classify{}(item) == k) offered.push_back(number(item));
    }
    for (const T& item : slots[k].to_host()) found.push_back(number(item));
    const auto start = found.begin() + c.output_offset;
    EXPECT_EQ(gold::check_append({}, {found.begin(), start}, 0), Problem{}) << "before list " << k;
    EXPECT_EQ(gold::check_append(offered, {start, found.end()}, c.capacity), Problem{})
        << "list " << k;
    EXPECT_EQ(counts.to_host()[k], offered.size()) << "list " << k;
  }
}

template <class T>
struct Partition : testing::Test {};
using Items = testing::Types<Byte, std::uint16_t, unsigned, std::uint64_t, Triple>;
TYPED_TEST_SUITE(Partition, Items);

TYPED_TEST(Partition, AnyLength) {
  under_each_schedule([] {
    for (const Case& c : lengths()) {
      expect_lists<TypeParam, 1>(c);
      expect_lists<TypeParam, 3>(c);
    }
  });
}

// Input is read in vectors of 16 bytes, and output is written in lines of 128.
TYPED_TEST(Partition, AnyAlignment) {
  under_each_schedule([] {
    for (std::size_t offset = 0; offset * sizeof(TypeParam) < 16; ++offset) {
      expect_lists<TypeParam, 3>({simulated() ? 100U : 9'000U, offset});
    }
    for (std::size_t offset = 0; offset * sizeof(TypeParam) < 128; ++offset) {
      expect_lists<TypeParam, 1>({300, offset % 16, offset}, 256);
    }
  });
}

TYPED_TEST(Partition, KeepsAllOrNone) {
  under_each_schedule([] {
    for (const unsigned limit : {0, 256}) expect_lists<TypeParam, 1>({8'200, 1}, limit);
  });
}

TYPED_TEST(Partition, AFullListDropsItemsAndCountsThem) {
  under_each_schedule([] {
    for (const Count capacity : {0, 1, 900}) expect_lists<TypeParam, 3>({5'000, 1, 1, capacity});
    for (const Count capacity : {99, 100}) expect_lists<TypeParam, 1>({100, 0, 0, capacity}, 256);
  });
}

template <class Counter>
void expect_histogram(const Case& c, const Input<Byte>& input) {
  SCOPED_TRACE(c);
  const DeviceBuffer<Counter> bins("bins", 258);
  run(c, [&] { return atomics::histogram(input.on_device, c.size, bins.get() + 1, c.stream); });
  std::vector<Counter> wanted(258);
  wanted.front() = wanted.back() = poison<Counter>;
  for (const Byte byte : input.items) ++wanted[byte + 1];
  EXPECT_EQ(bins.to_host(), wanted);
}

TEST(Histogram, AnyLength) {
  under_each_schedule([] {
    for (const Case& c : lengths()) expect_histogram<unsigned>(c, Input<Byte>(c));
    const Case large{simulated() ? 70'001U : 20'000'001U, 5};
    expect_histogram<Count>(large, Input<Byte>(large));
  });
}

TEST(Histogram, AnyAlignment) {
  under_each_schedule([] {
    for (std::size_t offset = 0; offset < 16; ++offset) {
      expect_histogram<unsigned>({50, offset}, Input<Byte>({50, offset}));
    }
  });
}

TEST(Histogram, OneValue) {
  under_each_schedule(
      [] { expect_histogram<unsigned>({20'000}, {std::vector<Byte>(20'000, 255), 0}); });
}

TEST(Histogram, RefusesMoreBytesThanABinCanCount) {
  const DeviceBuffer<unsigned> bins("bins", 256);
  EXPECT_EQ(atomics::histogram(nullptr, std::size_t{1} << 32, bins.get()), cudaErrorInvalidValue);
  EXPECT_EQ(bins.to_host(), std::vector(256, poison<unsigned>));
}

// Odd factors can be undone, so a product shows any item that was missed or taken twice.
template <class T>
void expect_product(const Case& c) {
  SCOPED_TRACE(c);
  std::vector<T> all = random_integers<T>(c.input_offset + c.size, c.size);
  for (T& item : all) item |= 1;
  const Input<T> input(all, c.input_offset);
  const T product =
      std::accumulate(input.items.begin(), input.items.end(), T{1}, std::multiplies{});

  const DeviceValue<T> target("target", 7);
  const DeviceBuffer<atomics::ReduceScratch<T>> scratch("scratch", 1);
  const atomics::Multiply multiply;
  run(c, [&] {
    return atomics::reduce_into(input.on_device, c.size, target.get(), multiply, 1, scratch.get(),
                                c.stream);
  });
  EXPECT_EQ(target.to_host(), 7 * product);
  run(c, [&] {
    return atomics::reduce(input.on_device, c.size, target.get(), multiply, 1, scratch.get(),
                           c.stream);
  });
  EXPECT_EQ(target.to_host(), product);
}

TEST(Reduce, AnyLength) {
  std::vector<Case> cases = lengths();
  cases.push_back({simulated() ? 25'001U : 5'000'001U, 1});
  under_each_schedule([&] {
    for (const Case& c : cases) {
      expect_product<unsigned>(c);
      expect_product<std::uint64_t>(c);
    }
  });
}

TEST(Reduce, AnyAlignment) {
  under_each_schedule([] {
    for (std::size_t offset = 0; offset < 4; ++offset) {
      for (const std::size_t size : {2, 41}) expect_product<unsigned>({size, offset});
      expect_product<std::uint64_t>({40, offset});
    }
  });
}

TEST(Reduce, AMaximumOfFloatsIgnoresNanAndPrefersPlusZero) {
  std::vector<float> items(9'000, NAN);
  items[3] = -5;
  items[100] = -0.0F;
  items[8'500] = 0.0F;
  under_each_schedule([&] {
    const DeviceBuffer input("input", items);
    const DeviceValue target("target", 9.0F);
    const DeviceBuffer<atomics::ReduceScratch<float>> scratch("scratch", 1);
    run({}, [&] {
      return atomics::reduce(input.get(), input.size(), target.get(), atomics::Maximum{}, -INFINITY,
                             scratch.get());
    });
    EXPECT_EQ(target.to_host(), 0);
    EXPECT_FALSE(std::signbit(target.to_host()));
  });
}

// Its default makes it non-trivial, and it is aligned to only half its size.
struct Indexed {
  float value = INFINITY;
  int index = -1;
};

struct FirstLeast {
  __device__ Indexed operator()(Indexed a, Indexed b) const {
    return a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b;
  }
};

TEST(Reduce, AValueWithItsIndex) {
  std::vector<Indexed> items;
  for (const unsigned random : random_integers<unsigned>(5'000))
    items.push_back({float(random % 1000), int(items.size())});
  const int wanted = std::ranges::min_element(items, {}, &Indexed::value)->index;
  under_each_schedule([&] {
    const DeviceBuffer input("input", items), targets("targets", std::vector<Indexed>(2));
    const DeviceBuffer<atomics::ReduceScratch<Indexed>> scratch("scratch", 1);
    const auto reduce_into = [&](Indexed* target) {
      return atomics::reduce_into(input.get(), items.size(), target, FirstLeast{}, {},
                                  scratch.get());
    };
    run({}, [&] {
      return atomics::reduce(input.get(), items.size(), targets.get(), FirstLeast{}, {},
                             scratch.get());
    });
    run({}, [&] { return reduce_into(targets.get() + 1); });
    for (const Indexed& found : targets.to_host()) EXPECT_EQ(found.index, wanted);
    EXPECT_EQ(reduce_into(reinterpret_cast<Indexed*>(&targets.get()->index)),
              cudaErrorInvalidValue);
  });
}

template <class T>
void expect_order_kept(const Case& c, unsigned limit) {
  SCOPED_TRACE(testing::Message() << c << ", below " << limit);
  const Input<T> input(c);
  const DeviceBuffer<T> slots("slots", c.output_offset + c.size + 1);
  const DeviceBuffer<Count> count("count", 1),
      scratch("scratch", atomics::select_ordered_scratch<T>(c.size));
  run(c, [&] {
    return atomics::select_ordered(input.on_device, c.size,
                                   {slots.get() + c.output_offset, count.get(), c.capacity},
                                   Below{limit}, scratch.get(), c.stream);
  });
  std::vector<T> expected(slots.size(), poison<T>);
  Count kept = 0;
  for (const T& item : input.items) {
    if (Below{limit}(item) && kept++ < c.capacity) expected[c.output_offset + kept - 1] = item;
  }
  EXPECT_EQ(count.to_host()[0], kept);
  EXPECT_EQ(std::memcmp(slots.to_host().data(), expected.data(), expected.size() * sizeof(T)), 0);
}

TEST(SelectOrdered, KeepsTheOrderAtAnyLengthAlignmentAndCapacity) {
  under_each_schedule([] {
    for (const Case& c : lengths()) expect_order_kept<unsigned>(c, 128);
    for (const unsigned limit : {0, 3, 256}) expect_order_kept<unsigned>({8191, 2, 1}, limit);
    for (const Count capacity : {0, 5000})
      expect_order_kept<unsigned>({16'385, 3, 2, capacity}, 200);
    expect_order_kept<Byte>({17'001, 5, 3}, 250);
    expect_order_kept<std::uint64_t>({9001, 1}, 100);
    expect_order_kept<Triple>({simulated() ? 90'000U : 9'000'000U, 1},
                              100);  // more tiles than a warp looks at
  });
}

TEST(Streams, EachHelperFinishesWithTheStreamThatItWasGiven) {
  Case c{.size = simulated() ? 9'000U : 500'000U};
  check(cudaStreamCreateWithFlags(&c.stream, cudaStreamNonBlocking), "creating a stream");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> owner(c.stream,
                                                                         cudaStreamDestroy);
  under_each_schedule([&] {
    expect_lists<unsigned, 1>(c);
    expect_lists<unsigned, 3>(c);
    expect_order_kept<unsigned>(c, 128);
    expect_histogram<unsigned>(c, Input<Byte>(c));
    expect_product<unsigned>(c);
  });
}

TEST(Examples, DoWhatTheManualSays) {
  under_each_schedule([] {
    const DeviceBuffer readings("readings", std::vector<float>{-1, 4, 0, -6, -2});
    const DeviceValue highest("highest", 0.0F), lowest("lowest", 0.0F), positive("positive", 0.0F);
    const DeviceValue total("total", 0U);
    const DeviceBuffer<unsigned> by_warp("by_warp", 5), by_block("by_block", 5);
    const DeviceBuffer counts("counts", std::vector<Count>(3));
    const DeviceBuffer<atomics::ReduceScratch<float>> scratch("scratch", 1);
    examples::track<<<1, 5>>>(readings.get(), highest.get(), total.get());
    examples::find_negatives<<<2, 4>>>(readings.get(), 5, {by_warp.get(), counts.get(), 5},
                                       {by_block.get(), counts.get() + 1, 5});
    run({}, [&] {
      return examples::summarise(readings.get(), 5, {positive.get(), counts.get() + 2, 1},
                                 lowest.get(), scratch.get(), nullptr);
    });
    EXPECT_EQ(highest.to_host(), 4);
    EXPECT_EQ(total.to_host(), 100U);
    EXPECT_EQ(gold::check_append({0, 3, 4}, by_warp.to_host(), 5), Problem{});
    EXPECT_EQ(gold::check_append({0, 3, 4}, by_block.to_host(), 5), Problem{});
    EXPECT_EQ(counts.to_host(), (std::vector<Count>{3, 3, 1}));
    EXPECT_EQ(positive.to_host(), 4);
    EXPECT_EQ(lowest.to_host(), -6);
  });
}

}  // namespace
}  // namespace atomlab::test

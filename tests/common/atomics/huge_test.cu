// Arrays of more than 2^32 bytes. They are made on the GPU, and checked against formulas.

#include <gtest/gtest.h>

#include "atomics/histogram.cuh"
#include "atomics/partition.cuh"
#include "atomics/reduce.cuh"
#include "harness/harness.hpp"

namespace atomlab::test {
namespace {

using atomics::Count;
using Byte = unsigned char;

constexpr Count size = (Count{1} << 32) + 100'003;
constexpr Count period = 251;  // a prime, so that an index which wraps at 2^32 finds another value

template <Count modulus, class T>
__global__ void fill_with_indices(T* items, Count count) {
  const Count threads = Count{gridDim.x} * blockDim.x;
  for (Count i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += threads)
    items[i] = i % modulus;
}

struct Below {
  unsigned limit;
  __device__ bool operator()(Byte byte) const { return byte < limit; }
};

struct Add {
  __device__ Count operator()(Count a, Count b) const { return a + b; }
};

std::vector<Count> histogram_of(const Byte* bytes, Count count) {
  const DeviceBuffer<Count> bins("bins", 256);
  check(atomics::histogram(bytes, count, bins.get()), "counting");
  return bins.to_host();
}

// Of the bytes of the pattern that are below `limit`.
std::vector<Count> gold_histogram(unsigned limit) {
  std::vector<Count> bins(256);
  for (unsigned b = 0; b < limit; ++b) bins[b] = size / period + (b < size % period ? 1 : 0);
  return bins;
}

struct Huge : testing::Test {
  void SetUp() override {
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    if (free < 2 * size + (1 << 28)) GTEST_SKIP() << "this needs a little over 8 GiB of GPU memory";
  }
};

TEST_F(Huge, Histogram) {
  const DeviceBuffer<Byte> input("input", size + 3);
  std::vector<Count> all_poison(256);
  all_poison[poison_byte] = size;
  EXPECT_EQ(histogram_of(input.get(), size), all_poison);

  fill_with_indices<period><<<4096, 256>>>(input.get() + 3, size);
  finish_launch();
  EXPECT_EQ(histogram_of(input.get() + 3, size), gold_histogram(period));
}

TEST_F(Huge, Select) {
  const DeviceBuffer<Byte> input("input", size + 3), output("output", size + 1);
  const DeviceBuffer<Count> count("count", 1);
  fill_with_indices<period><<<4096, 256>>>(input.get() + 3, size);
  finish_launch();
  for (const unsigned limit : {100U, unsigned{period}}) {
    output.poison();
    const atomics::List<Byte> list{output.get(), count.get(), size};
    check(atomics::select(input.get() + 3, size, list, Below{limit}), "selecting");
    const std::vector<Count> wanted = gold_histogram(limit);
    Count kept = 0;
    for (const Count bin : wanted) kept += bin;
    EXPECT_EQ(count.to_host()[0], kept);
    EXPECT_EQ(histogram_of(output.get(), kept), wanted);
    const Count rest = output.size() - kept;
    EXPECT_EQ(histogram_of(output.get() + kept, rest)[poison_byte], rest);
  }
}

TEST_F(Huge, Reduce) {
  constexpr Count count = size / sizeof(Count);
  const DeviceBuffer<Count> input("input", count), sum("sum", 1);
  const DeviceBuffer<atomics::ReduceScratch<Count>> scratch("scratch", 1);
  fill_with_indices<count><<<4096, 256>>>(input.get(), count);
  finish_launch();
  check(atomics::reduce(input.get(), count, sum.get(), Add{}, 0, scratch.get()), "reducing");
  EXPECT_EQ(sum.to_host()[0], count * (count - 1) / 2);
}

}  // namespace
}  // namespace atomlab::test

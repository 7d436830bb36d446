#include <array>

#include "atomics/append.cuh"
#include "gold/append.hpp"
#include "support.hpp"

namespace atomlab::test {
namespace {

using atomics::Count;

enum class By { thread, warp, block, block_to_first_list };
constexpr int list_count = 3;
constexpr unsigned blocks = 3;
constexpr unsigned rounds = 3;

// Item i goes to list choices[i], if there is one. accepted[i] is what the call returned.
__global__ void append_all(By by, atomics::Lists<unsigned, list_count> lists, const int* choices,
                           int* accepted) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned i = (round * gridDim.x + blockIdx.x) * threads + thread;
    const int which = choices[i];
    bool result = true;
    if (by == By::block) {
      result = atomics::append_by_block(lists, which, i);
    } else if (by == By::block_to_first_list) {
      result = atomics::append_by_block(lists[0], which == 0, i);
    } else if (which >= 0 && which < list_count) {
      result = by == By::warp ? atomics::append_by_warp(lists[which], i)
                              : atomics::append(lists[which], i);
    }
    accepted[i] = result ? 1 : 0;
  }
}

struct Append : testing::TestWithParam<By> {
  // Choices run from `lowest` to `highest`, at random.
  static void expect_gold_agrees(dim3 shape, int lowest, int highest, Count capacity) {
    SCOPED_TRACE(testing::Message()
                 << shape.x << " x " << shape.y << " x " << shape.z << ", capacity " << capacity);
    const std::size_t size = std::size_t{rounds} * blocks * shape.x * shape.y * shape.z;
    const int lists_used = GetParam() == By::block_to_first_list ? 1 : list_count;
    std::vector<int> choices;
    std::array<std::vector<unsigned>, list_count> offered;
    for (const int random : random_integers<std::uint16_t>(size)) {
      const int which = lowest + random % (highest - lowest + 1);
      if (which >= 0 && which < lists_used) offered[which].push_back(choices.size());
      choices.push_back(which);
    }

    under_each_schedule([&] {
      const std::array<DeviceBuffer<unsigned>, list_count> slots{
          {{"a", size + 1}, {"b", size + 1}, {"c", size + 1}}};
      const DeviceBuffer counts("counts", std::vector<Count>(list_count));
      const DeviceBuffer on_device("choices", choices);
      const DeviceBuffer<int> accepted("accepted", size);
      atomics::Lists<unsigned, list_count> lists;
      for (int k = 0; k < list_count; ++k)
        lists.list[k] = {slots[k].get(), counts.get() + k, capacity};
      append_all<<<blocks, shape>>>(GetParam(), lists, on_device.get(), accepted.get());
      finish_launch();

      std::vector<int> should_accept(size, 1);
      for (int k = 0; k < list_count; ++k) {
        const std::vector<unsigned> items = slots[k].to_host();
        ASSERT_EQ(gold::check_append(offered[k], items, capacity), Problem{}) << "list " << k;
        EXPECT_EQ(counts.to_host()[k], offered[k].size());
        for (const unsigned item : offered[k]) should_accept[item] = 0;
        for (const unsigned item : items) {
          if (item != poison<unsigned>) should_accept[item] = 1;
        }
      }
      EXPECT_EQ(accepted.to_host(), should_accept);
    });
  }

  static constexpr Count roomy = 1 << 20;
};

TEST_P(Append, WholeAndPartialWarps) {
  for (const unsigned threads : {1, 2, 31, 32, 33, 1024}) expect_gold_agrees(threads, 0, 2, roomy);
}

TEST_P(Append, EveryLaneToOneList) { expect_gold_agrees(70, 0, 0, roomy); }

TEST_P(Append, SomeLanesHaveNothing) { expect_gold_agrees(100, -2, 4, roomy); }

TEST_P(Append, NoLaneHasAnything) { expect_gold_agrees(40, 3, 4, roomy); }

TEST_P(Append, BlocksOfTwoAndThreeDimensions) {
  for (const dim3 shape : {dim3(16, 4), dim3(5, 9), dim3(1, 40), dim3(3, 5, 7)}) {
    expect_gold_agrees(shape, -1, 2, roomy);
  }
}

TEST_P(Append, AFullListDropsItemsAndSaysSo) {
  for (const Count capacity : {0, 1, 45}) expect_gold_agrees(70, -1, 2, capacity);
  constexpr Count all = Count{rounds} * blocks * 32;
  for (const Count capacity : {all - 1, all}) expect_gold_agrees(32, 0, 0, capacity);
}

INSTANTIATE_TEST_SUITE_P(Each, Append,
                         testing::Values(By::thread, By::warp, By::block, By::block_to_first_list));

}  // namespace
}  // namespace atomlab::test

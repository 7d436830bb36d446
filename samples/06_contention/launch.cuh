// The host side of contention: allocate, launch, and hand the results to the gold model.
//
// Each function wraps its launch in a lambda called `work`, so that with_cost() can run it again
// and time it on a GPU. On the simulator, with_cost() reports the number of atomics instead.
#pragma once

#include <string>

#include "atomics/partition.cuh"
#include "atomics/reduce.cuh"
#include "gold.hpp"
#include "harness/harness.hpp"
#include "harness/timing.hpp"

namespace atomlab {

using atomics::Count;  // unsigned long long

using AppendKernel = void(const unsigned* input, unsigned* slots, Count* counts, Count room);
using MultiplyKernel = void(const unsigned* input, unsigned* product);

inline Outcome run_append(const Run& run, AppendKernel* kernel, int lists) {
  const DeviceBuffer input("input", gold::items(run));
  const Count room = input.size();
  const DeviceBuffer<unsigned> slots("slots", lists * room);
  const DeviceBuffer<Count> counts("counts", lists);
  const auto work = [&] {
    check(cudaMemsetAsync(counts, 0, lists * sizeof(Count)), "zeroing the counts");
    kernel<<<run.blocks, run.threads>>>(input, slots, counts, room);
  };
  work();
  finish_launch();
  return with_cost(gold::judge_lists(run, slots.to_host(), counts.to_host()), work);
}

// The kernel runs one CAS loop for every `threads_a_loop` threads of a block.
inline Outcome run_multiply(const Run& run, MultiplyKernel* kernel, unsigned threads_a_loop) {
  const unsigned loops = run.blocks * ((run.threads + threads_a_loop - 1) / threads_a_loop);
  if (loops > (simulated() ? 1024 : 16384)) {
    throw Skip{std::to_string(loops) + " CAS loops on one address would take too long"};
  }
  const DeviceBuffer input("input", gold::items(run));
  const DeviceValue product("product", 1U);
  const auto work = [&] { kernel<<<run.blocks, run.threads>>>(input, product); };
  work();
  finish_launch();
  return with_cost(gold::judge_product(run, product.to_host()), work);
}

// The last two call helpers from common/atomics, which choose their own launch, and give each
// thread many items. They are templates, so they need the buffers' own pointers, from get().

struct ByRemainder {
  __device__ int operator()(unsigned item) const { return item % 3; }
};

inline Outcome run_partition(const Run& run) {
  const DeviceBuffer input("input", gold::items(run));
  const Count room = input.size();
  const DeviceBuffer<unsigned> slots("slots", 3 * room);
  const DeviceBuffer<Count> counts("counts", 3);
  atomics::Lists<unsigned, 3> lists;
  for (int k = 0; k < 3; ++k) lists.list[k] = {slots.get() + k * room, counts.get() + k, room};
  const auto work = [&] {
    check(atomics::partition(input.get(), input.size(), lists, ByRemainder{}), "partitioning");
  };
  work();
  finish_launch();
  return with_cost(gold::judge_lists(run, slots.to_host(), counts.to_host()), work);
}

inline Outcome run_reduce(const Run& run) {
  const DeviceBuffer input("input", gold::items(run));
  const DeviceValue product("product", 1U);
  const DeviceBuffer<atomics::ReduceScratch<unsigned>> scratch("scratch", 1);
  const auto work = [&] {
    check(atomics::reduce(input.get(), input.size(), product.get(), atomics::Multiply{}, 1,
                          scratch.get()),
          "reducing");
  };
  work();
  finish_launch();
  return with_cost(gold::judge_product(run, product.to_host()), work);
}

}  // namespace atomlab

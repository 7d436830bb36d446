// A sum in one launch: each block adds up its own part, and the last to finish adds up the parts.
#pragma once

#include "gold.hpp"
#include "harness/harness.hpp"

namespace atomlab {

// Adds up one value from each thread of the block. Only thread 0 gets the sum.
__device__ inline unsigned block_sum(unsigned value) {
  __shared__ unsigned sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, value);
  __syncthreads();
  return threadIdx.x == 0 ? sum : 0;
}

// This is a message with many writers: the partial sums are the payload, and a counter is the flag.
// No block waits for another, so any launch will do.
template <bool reader_fence>
__global__ void sum_in_one_launch(const unsigned* inputs, unsigned* partials, unsigned* done,
                                  unsigned* total) {
  __shared__ bool is_last;
  const unsigned partial = block_sum(inputs[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = partial;
    __threadfence();
    is_last = atomicAdd(done, 1) == gridDim.x - 1;
    // The fence that is often left out. With it the last block is ordered after every other, since
    // their additions to the counter form one chain.
    if (reader_fence && is_last) __threadfence();
  }
  __syncthreads();  // passes that order on from thread 0 to the rest of its block
  if (!is_last) return;

  unsigned share = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    share += partials[block];
  }
  const unsigned sum = block_sum(share);
  if (threadIdx.x == 0) *total = sum;
}

inline Outcome run_sum(const Run& run, Kind kind,
                       void kernel(const unsigned*, unsigned*, unsigned*, unsigned*)) {
  const DeviceBuffer inputs("inputs", gold::inputs(run));
  const DeviceBuffer<unsigned> partials("partials", run.blocks), total("total", 1);
  const DeviceValue done("done", 0U);
  kernel<<<run.blocks, run.threads>>>(inputs, partials, done, total);
  finish_launch();
  return gold::judge_sum(run, kind, total.to_host()[0], done.to_host(), partials.to_host());
}

}  // namespace atomlab

// Kernels that count with atomics, or order their accesses with them.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>
#include <cuda/atomic>

#include "array.cuh"
#include "workloads.hpp"

namespace atomlab::bench {
namespace {

__global__ void histogram(const unsigned* values, unsigned* bins) {
  atomicAdd(&bins[values[blockIdx.x * blockDim.x + threadIdx.x] * scatter >> 24], 1);
}

__device__ unsigned block_sum(unsigned value) {
  __shared__ unsigned sums[block_size];
  sums[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  return threadIdx.x == 0 ? sums[0] : 0;
}

// Each block publishes its sum, and whichever finishes last adds them up.
__global__ void last_block_sum(const unsigned* values, unsigned* partials, unsigned* finished,
                               unsigned* total) {
  __shared__ bool is_last;
  unsigned sum = block_sum(values[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;
  sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_size) sum += partials[block];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *total = sum;
}

bool run_histogram(unsigned blocks) {
  const Array values(counting_numbers(blocks * block_size));
  const Array<unsigned> bins(bin_count);
  histogram<<<blocks, block_size>>>(values.get(), bins.get());
  return bins.to_host() == expected_histogram(blocks * block_size);
}

bool run_last_block(unsigned blocks) {
  const unsigned threads = blocks * block_size;
  const Array values(counting_numbers(threads));
  const Array<unsigned> partials(blocks), finished(1), total(1);
  last_block_sum<<<blocks, block_size>>>(values.get(), partials.get(), finished.get(), total.get());
  return total.to_host()[0] == static_cast<unsigned>(threads * (threads - 1ULL) / 2);
}

// With its default order, which acquires and releases.
__global__ void ordered_add(unsigned* counter) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device>(*counter).fetch_add(1);
}

bool run_ordered_add(unsigned blocks) {
  const Array<unsigned> counter(1);
  ordered_add<<<blocks, block_size>>>(counter.get());
  return counter.to_host()[0] == blocks * block_size;
}

// Each thread adds 1 to two buckets in turn, under each one's lock.
__global__ void locked_add(int* locks, unsigned* sums, unsigned buckets) {
  for (unsigned turn = 0; turn < 2; ++turn) {
    const unsigned i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + turn;
    const unsigned bucket = (i * scatter >> 8) % buckets;
    for (bool done = false; !done;) {
      if (atomicCAS(&locks[bucket], 0, 1) != 0) continue;
      __threadfence();
      ++sums[bucket];
      __threadfence();
      atomicExch(&locks[bucket], 0);
      done = true;
    }
  }
}

bool run_locks(unsigned blocks) {
  const unsigned buckets = 32 * blocks;
  const Array<int> locks(buckets);
  const Array<unsigned> sums(buckets);
  locked_add<<<blocks, block_size>>>(locks.get(), sums.get(), buckets);
  std::vector<unsigned> wanted(buckets);
  for (unsigned i = 0; i < 2 * blocks * block_size; ++i) ++wanted[(i * scatter >> 8) % buckets];
  return sums.to_host() == wanted;
}

constexpr unsigned ring_passes = 20;

__global__ void pass_round(unsigned* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const unsigned i = grid.thread_rank();
  for (unsigned pass = 0; pass < ring_passes; ++pass) {
    const unsigned next = values[(i + blockDim.x) % grid.size()];
    grid.sync();
    values[i] = next;
    grid.sync();
  }
}

bool run_grid_sync(unsigned blocks) {
  std::vector<unsigned> wanted = counting_numbers(blocks * ring_block_size);
  const Array values(wanted);
  unsigned* pointer = values.get();
  void* arguments[] = {static_cast<void*>(&pointer)};
  check(cudaLaunchCooperativeKernel(pass_round, blocks, ring_block_size, arguments));
  std::rotate(wanted.begin(), wanted.begin() + ring_passes % blocks * ring_block_size,
              wanted.end());
  return values.to_host() == wanted;
}

}  // namespace
}  // namespace atomlab::bench

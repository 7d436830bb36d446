// Adding up n items with barriers. The launch has a few more threads than items, as most do.
#pragma once

namespace atomlab {

// A tree: in each round, the lower half of the slots takes in the upper half. Every thread of the
// block must call this, after filling its slot.
__device__ inline void add_slots(int* slots, int* total) {
  for (unsigned count = blockDim.x; count > 1; count = (count + 1) / 2) {
    __syncthreads();  // the last round's sums are all there
    const unsigned partner = threadIdx.x + (count + 1) / 2;
    if (partner < count) slots[threadIdx.x] += slots[partner];
  }
  if (threadIdx.x == 0) atomicAdd(total, slots[0]);  // an atomic joins the blocks
}

// The mistake. A thread that leaves does not fill its slot, and the others still add that slot in.
__global__ void early_return(const int* items, unsigned n, int* total) {
  __shared__ int slots[1024];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  slots[threadIdx.x] = items[i];
  add_slots(slots, total);
}

// The fix: test the index around the load, and not around the barriers.
__global__ void block_sum(const int* items, unsigned n, int* total) {
  __shared__ int slots[1024];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  slots[threadIdx.x] = i < n ? items[i] : 0;
  add_slots(slots, total);
}

// The same tree within each warp. Lanes need not run in step, so they need a barrier too.
template <bool with_barrier>
__global__ void sum_by_warp(const int* items, unsigned n, int* total) {
  __shared__ int slots[1024];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  slots[threadIdx.x] = i < n ? items[i] : 0;
  for (unsigned half = 16; half > 0; half /= 2) {
    if (with_barrier) __syncwarp();
    if (lane < half) slots[threadIdx.x] += slots[threadIdx.x + half];
  }
  if (lane == 0) atomicAdd(total, slots[threadIdx.x]);
}

// A shuffle hands a value from lane to lane, with no shared memory. Its first argument is a mask,
// with a bit for each lane that takes part, and the shuffle waits for those lanes.
__device__ inline void add_lanes(int value, int* total) {
  for (int half = 16; half > 0; half /= 2) value += __shfl_down_sync(0xFFFFFFFF, value, half);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

// The mistake. What a shuffle gets from a lane that has left is undefined, and need not be 0.
__global__ void absent_lanes(const int* items, unsigned n, int* total) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  add_lanes(items[i], total);
}

__global__ void shuffles(const int* items, unsigned n, int* total) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  add_lanes(i < n ? items[i] : 0, total);
}

}  // namespace atomlab

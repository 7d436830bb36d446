// Kernels that never end. The argument chooses one.
//@ run copy: -- copy
//@ run unlock: -- unlock
//@ run nan: -- nan
//@ run grid: --resident-blocks 2 -- grid
//@ run barriers: -- barriers
#include <cmath>
#include <cstring>

__device__ int lock, arrived, stock;
__managed__ float total;

// The loop tests the thread's own copy of the number.
__global__ void wait_for(int is_ready) {
  while (!is_ready) __nanosleep(10);  //~[copy] error: hang (nothing_changes)
}

// The early return keeps the lock.
__global__ void take_one() {
  while (atomicCAS(&lock, 0, 1) != 0) continue;  //~[unlock] error: hang (never_unlocked)
  __threadfence();
  if (stock == 0) return;
  --stock;
  __threadfence();
  atomicExch(&lock, 0);
}

// A NaN differs from itself, so the loop takes every swap for a failure.
__global__ void scale(float factor) {
  float found = atomicAdd(&total, 0), assumed;
  do {
    assumed = found;
    const int from = __float_as_int(assumed), to = __float_as_int(assumed * factor);
    found = __int_as_float(atomicCAS((int*)&total, from, to));  //~[nan] also: compares_nan
  } while (found != assumed);  //~[nan] error: hang (compares_nan)
}

__global__ void meet_whole_grid() {
  atomicAdd(&arrived, 1);
  while (atomicAdd(&arrived, 0) < gridDim.x) continue;  //~[grid] error: hang (blocks_not_started)
}

// Lane 0 waits for its block, and the other lanes wait for lane 0.
__global__ void meet_in_two_places() {
  if (threadIdx.x == 0)
    __syncthreads();  //~[barriers] error: barrier (barrier_deadlock)
  else
    __syncwarp();  //~[barriers] also: barrier_deadlock
}

int main(int, char** argv) {
  const auto is = [=](const char* name) { return std::strcmp(argv[1], name) == 0; };
  total = NAN;
  if (is("copy")) wait_for<<<1, 1>>>(0);
  if (is("unlock")) take_one<<<2, 1>>>();
  if (is("nan")) scale<<<1, 1>>>(2);
  if (is("grid")) meet_whole_grid<<<4, 1>>>();
  if (is("barriers")) meet_in_two_places<<<1, 32>>>();
  cudaDeviceSynchronize();
}

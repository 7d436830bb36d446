// Adds the lane numbers of one warp.
// The bug: all 32 lanes shuffle with a mask that names only 16.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 496 (expected 496)
#include <cstdio>

__managed__ int total;

__global__ void warpSum() {
  int value = threadIdx.x;
  for (int offset = 16; offset > 0; offset /= 2) {
#ifdef FIXED
    value += __shfl_down_sync(0xffffffff, value, offset);
#else
    value += __shfl_down_sync(0xffff, value, offset);  //~[bug] error: barrier (lane_not_in_mask)
#endif
  }
  if (threadIdx.x == 0) atomicAdd(&total, value);
}

int main() {
  warpSum<<<1, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 496)\n", total);
}

// Adds the lane numbers of one warp.
#include <cstdio>

__managed__ int total;

__global__ void warpSum() {
  int value = threadIdx.x;
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffff, value, offset);  // <-- fault
  }
  if (threadIdx.x == 0) atomicAdd(&total, value);
}

int main() {
  warpSum<<<1, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 496)\n", total);
}

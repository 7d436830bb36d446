// Two blocks each leave a number, and whichever finishes second adds them.
#include <cstdio>

__device__ int halves[2], finished;
__managed__ int total;

__global__ void meet() {
  halves[blockIdx.x] = 10 * (blockIdx.x + 1);
  __threadfence();
  if (atomicAdd(&finished, 1) == 0) return;
  __threadfence();
  total = halves[0] + halves[1];
}

int main() {
  meet<<<2, 1>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 30)\n", total);
}

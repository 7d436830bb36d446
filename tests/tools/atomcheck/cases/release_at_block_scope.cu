// Two blocks each leave a number, and whichever finishes second adds them.
// The bug: the writer's fence has block scope, and the reader is in another block.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 30 (expected 30)
#include <cstdio>

__device__ int halves[2], finished;
__managed__ int total;

__global__ void meet() {
  halves[blockIdx.x] = 10 * (blockIdx.x + 1);  //~[bug] also: unordered_flag
#ifdef FIXED
  __threadfence();
#else
  __threadfence_block();
#endif
  if (atomicAdd(&finished, 1) == 0) return;
  __threadfence();
  total = halves[0] + halves[1];  //~[bug] error: race (unordered_flag)
}

int main() {
  meet<<<2, 1>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 30)\n", total);
}

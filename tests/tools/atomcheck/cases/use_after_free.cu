// Counts the threads of two launches.
// The bug: the counter is freed inside the loop that still launches kernels on it.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 64 (expected 64)
#include <cstdio>

__global__ void count(int* counter) {
  atomicAdd(counter, 1);  //~[bug] error: out-of-bounds (use_after_free)
}

int main() {
  int *counter, result = 0;
  cudaMalloc(&counter, sizeof(int));
  cudaMemset(counter, 0, sizeof(int));
  for (int pass = 0; pass < 2; pass++) {
    count<<<1, 32>>>(counter);
    cudaMemcpy(&result, counter, sizeof(int), cudaMemcpyDeviceToHost);
#ifndef FIXED
    cudaFree(counter);
#endif
  }
#ifdef FIXED
  cudaFree(counter);
#endif
  printf("result: %d (expected 64)\n", result);
}

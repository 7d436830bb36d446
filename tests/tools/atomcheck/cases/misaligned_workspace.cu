// Keeps a count and a sum in one workspace.
// The bug: a 64-bit sum is carved out of a byte buffer straight after a 32-bit count.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 32 values, sum 496
#include <cstdio>

#ifdef FIXED
const int SUM_AT = sizeof(unsigned long long);
#else
const int SUM_AT = sizeof(int);
#endif

__global__ void accumulate(char* workspace) {
  atomicAdd((int*)workspace, 1);
  atomicAdd((unsigned long long*)(workspace + SUM_AT), threadIdx.x);
  //~^[bug] error: misaligned (misaligned)
}

int main() {
  char* workspace;
  cudaMalloc(&workspace, 16);
  cudaMemset(workspace, 0, 16);
  accumulate<<<1, 32>>>(workspace);
  int count = 0;
  unsigned long long sum = 0;
  cudaMemcpy(&count, workspace, sizeof count, cudaMemcpyDeviceToHost);
  cudaMemcpy(&sum, workspace + SUM_AT, sizeof sum, cudaMemcpyDeviceToHost);
  printf("result: %d values, sum %llu\n", count, sum);
}

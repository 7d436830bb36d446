// Two blocks each need the same two locks.

#ifndef SIMULATED
#error "This can wait for ever: use atomcheck -DSIMULATED"
#endif

#include <cstdio>

__managed__ int lock[2];
__managed__ int transfers = 0;

__global__ void transfer() {
  int a = blockIdx.x, b = 1 - blockIdx.x;
  while (atomicCAS(&lock[a], 0, 1) != 0) {}
  while (atomicCAS(&lock[b], 0, 1) != 0) {}
  __threadfence();
  transfers = transfers + 1;
  __threadfence();
  atomicExch(&lock[b], 0);
  atomicExch(&lock[a], 0);
}

int main() {
  transfer<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("transfers = %d\n", transfers);
}

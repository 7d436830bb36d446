// Block 0 clears an old total, and each block adds 1 to it.

#include <cstdio>

__managed__ int total = 7;

__global__ void add() {
  if (blockIdx.x == 0) total = 0;
  atomicAdd(&total, 1);
}

int main() {
  add<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("total = %d\n", total);
}

// Two blocks each add 1 to a counter, under a lock.

#include <cstdio>

__managed__ int lock = 0;
__managed__ int counter = 0;

__global__ void count() {
  while (atomicCAS(&lock, 0, 1) != 0) {}
  counter = counter + 1;
  atomicExch(&lock, 0);
}

int main() {
  count<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("counter = %d\n", counter);
}

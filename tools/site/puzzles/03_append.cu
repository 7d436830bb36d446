// Two threads each append an item to a list.

#include <cstdio>

__managed__ int count = 0;
__managed__ int list[2];

__global__ void append() {
  int slot = count;
  list[slot] = 10 + threadIdx.x;
  atomicAdd(&count, 1);
}

int main() {
  append<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("count = %d\n", count);
  printf("list[0] = %d\n", list[0]);
  printf("list[1] = %d\n", list[1]);
}

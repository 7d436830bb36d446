// Two threads each add 1 to a counter.

#include <cstdio>

__managed__ int counter = 0;

__global__ void count() {
  int old = counter;
  counter = old + 1;
}

int main() {
  count<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("counter = %d\n", counter);
}

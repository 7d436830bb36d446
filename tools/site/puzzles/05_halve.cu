// Three threads each halve a number.

#include <cstdio>

__managed__ int x = 16;

__global__ void halve() {
  x = x / 2;
}

int main() {
  halve<<<1, 3>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("x = %d\n", x);
}

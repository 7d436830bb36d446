// Two threads each add 1 to a counter three times. It is
// volatile, or the compiler would add 3 at once.

#include <cstdio>

__managed__ volatile int counter = 0;

__global__ void count() {
  counter = counter + 1;
  counter = counter + 1;
  counter = counter + 1;
}

int main() {
  count<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("counter = %d\n", counter);
}

// Each block waits for the running total of those before it, and passes its own on.
#include <cstdio>

__managed__ int totals[9] = {1};

__global__ void scan(volatile int* total) {
  int before;
  do {
    before = total[blockIdx.x];  // <-- fault
  } while (before == 0);
  total[blockIdx.x + 1] = before + blockIdx.x;  // <-- fault
}

int main() {
  scan<<<8, 1>>>(totals);
  cudaDeviceSynchronize();
  printf("result: %d (expected 29)\n", totals[8]);
}

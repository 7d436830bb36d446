// Counts the threads of two launches.
#include <cstdio>

__global__ void count(int* counter) {
  atomicAdd(counter, 1);  // <-- fault
}

int main() {
  int *counter, result = 0;
  cudaMalloc(&counter, sizeof(int));
  cudaMemset(counter, 0, sizeof(int));
  for (int pass = 0; pass < 2; pass++) {
    count<<<1, 32>>>(counter);
    cudaMemcpy(&result, counter, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(counter);
  }
  printf("result: %d (expected 64)\n", result);
}

// One block posts a price, and another doubles it.
#include <cstdio>

__device__ int posted = 0;

__global__ void quote(volatile int* price) {
  if (blockIdx.x == 0) {
    price[1] = 75;  // <-- fault
    __threadfence_block();
    atomicExch(&posted, 1);
  } else {
    while (atomicAdd(&posted, 0) == 0) {
    }
    __threadfence();
    price[0] = 2 * price[1];  // <-- fault
  }
}

int main() {
  int *value, got = 0;
  cudaMalloc(&value, 2 * sizeof(int));
  cudaMemset(value, 0, 2 * sizeof(int));
  quote<<<2, 1>>>(value);
  cudaMemcpy(&got, value, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d (expected 150)\n", got);
  return got == 150 ? 0 : 1;
}

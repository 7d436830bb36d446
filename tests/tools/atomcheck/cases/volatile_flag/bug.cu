// One warp hands a message to another.
#include <cstdio>

__device__ volatile int ready;
__managed__ int message, received;

__global__ void handOver() {
  if (threadIdx.x == 32) {
    message = 42;
    __threadfence();
    ready = 1;  // <-- fault
  } else if (threadIdx.x == 0) {
    while (ready == 0) continue;  // <-- fault
    __threadfence();
    received = message;
  }
}

int main() {
  handOver<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 42)\n", received);
}

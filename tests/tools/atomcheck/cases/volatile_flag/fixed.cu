// One warp hands a message to another.
#include <cstdio>

__device__ int ready;
__managed__ int message, received;

__global__ void handOver() {
  if (threadIdx.x == 32) {
    message = 42;
    __threadfence();
    atomicExch(&ready, 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(&ready, 0) == 0) continue;
    __threadfence();
    received = message;
  }
}

int main() {
  handOver<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 42)\n", received);
}

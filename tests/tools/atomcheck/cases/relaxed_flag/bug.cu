// One warp hands a message to another.
#include <cstdio>
#include <cuda/atomic>

__device__ cuda::atomic<int, cuda::thread_scope_device> ready{0};
__managed__ int message, received;

__global__ void handOver() {
  if (threadIdx.x == 32) {
    message = 42;
    ready.store(1, cuda::memory_order_relaxed);
  } else if (threadIdx.x == 0) {
    while (ready.load(cuda::memory_order_relaxed) == 0) continue;
    received = message;  // <-- fault
  }
}

int main() {
  handOver<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 42)\n", received);
}

// One warp hands a message to another.
// The bug: a cuda::atomic flag is stored and loaded relaxed, so it does not publish the message.
//@ run bug
//@ run fixed: -- fixed
//@   prints: result: 42 (expected 42)
#include <cstdio>
#include <cuda/atomic>

__device__ cuda::atomic<int, cuda::thread_scope_device> ready{0};
__managed__ int message, received;

template <bool fixed>
__global__ void handOver() {
  if (threadIdx.x == 32) {
    message = 42;  //~[bug] also: unordered_flag
    ready.store(1, fixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
  } else if (threadIdx.x == 0) {
    while (ready.load(fixed ? cuda::memory_order_acquire : cuda::memory_order_relaxed) == 0) {
    }
    received = message;  //~[bug] error: race (unordered_flag)
  }
}

int main(int argc, char**) {
  (argc > 1 ? handOver<true> : handOver<false>)<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 42)\n", received);
}

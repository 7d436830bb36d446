// Block 0 hands a payload to block 1, with a release and an
// acquire.

#include <cstdio>
#include <cuda/atomic>

using Near =
    cuda::atomic_ref<int, cuda::thread_scope_block>;
using Far =
    cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr auto release = cuda::memory_order_release;
constexpr auto acquire = cuda::memory_order_acquire;

__managed__ int payload = 0;
__managed__ int flag = 0;
__managed__ int got = -1;

__global__ void hand_over() {
  if (blockIdx.x == 0) {
    payload = 42;
    Near(flag).store(1, release);
  } else if (Near(flag).load(acquire) == 1) {
    got = payload;
  }
}

int main() {
  hand_over<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("got = %d\n", got);
}

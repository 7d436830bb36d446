// Block 0 writes a payload and raises a flag. Block 1 reads
// the payload if it sees the flag.

#include <cstdio>
#include <cuda/atomic>

using Flag =
    cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr auto relaxed = cuda::memory_order_relaxed;

__managed__ int payload = 0;
__managed__ int flag = 0;
__managed__ int got = -1;

__global__ void hand_over() {
  if (blockIdx.x == 0) {
    payload = 42;
    Flag(flag).store(1, relaxed);
  } else if (Flag(flag).load(relaxed) == 1) {
    got = payload;
  }
}

int main() {
  hand_over<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("got = %d\n", got);
}

// Each of two blocks raises its hand, and enters only if
// the other has not.

#include <cstdio>
#include <cuda/atomic>

using Flag =
    cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr auto release = cuda::memory_order_release;
constexpr auto acquire = cuda::memory_order_acquire;

__managed__ int hand[2];
__managed__ int entered = 0;

__global__ void enter() {
  int me = blockIdx.x;
  Flag(hand[me]).store(1, release);
  if (Flag(hand[1 - me]).load(acquire) == 0) {
    atomicAdd(&entered, 1);
  }
}

int main() {
  enter<<<2, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("entered = %d\n", entered);
}

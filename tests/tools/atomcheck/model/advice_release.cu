// The flag is atomic, and its second store is relaxed. The report must show that store.
//@ run
//@   says: release
#include <cuda/atomic>
__device__ int flag[8], agg[8], inc[8];
using R = cuda::atomic_ref<int, cuda::thread_scope_device>;
__global__ void k() {
  int b = blockIdx.x, p = 0;
  agg[b] = 1;
  R(flag[b]).store(1, cuda::memory_order_release);
  for (int j = b - 1; j >= 0; j--) {
    int st;
    while ((st = R(flag[j]).load(cuda::memory_order_acquire)) == 0);
    if (st == 2) {
      p += inc[j];  //~ also: unordered_flag
      break;
    }
    p += agg[j];
  }
  inc[b] = p + 1;                                   //~ also: unordered_flag
  R(flag[b]).store(2, cuda::memory_order_relaxed);  //~ error: race (unordered_flag)
}
int main() {
  k<<<8, 1>>>();
  cudaDeviceSynchronize();
}

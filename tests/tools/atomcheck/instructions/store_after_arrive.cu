// Faulty: the store comes after bar.arrive. That its thread then exits orders nothing.
// A thread's exit does not order what it did after bar.arrive.
//@ run
#include <cstdio>
__managed__ int out, work;
__global__ void k(int n) {
  __shared__ int s;
  if (threadIdx.x < 32) {
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    if (threadIdx.x == 0) s = n;  //~ error: race (missing_barrier)
  } else {
    for (int i = 0; i < n; ++i) atomicAdd(&work, 1);
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x == 32) out = s;  //~ also: missing_barrier
  }
}
int main() {
  k<<<1, 64>>>(50);
  cudaDeviceSynchronize();
  printf("%d\n", out);
}

// Correct: a warp waits until each of 32 flags is up, one flag a lane (the shape of CUB's
// look-back).
// A wait whose test is a vote.
//@ run
//@   gpu prints: got 64
#include <cstdio>
__global__ void wait_for_all(volatile int* flags, int* done) {
  if (blockIdx.x == 0) {
    atomicExch((int*)&flags[threadIdx.x], 1);
    return;
  }
  int seen;
  asm volatile("ld.relaxed.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(flags + threadIdx.x) : "memory");
  int tries = 0;
  while (__any_sync(~0u, seen == 0)) {
#ifndef UNBOUNDED
    if (++tries > 1000000) return;
#endif
    __nanosleep(100);
    asm volatile("ld.relaxed.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(flags + threadIdx.x) : "memory");
  }
  atomicAdd(done, 1);
}
int main() {
  int* m;
  cudaMallocManaged(&m, 33 * sizeof(int));
  for (int i = 0; i < 33; ++i) m[i] = 0;
  wait_for_all<<<3, 32>>>(m, m + 32);
  cudaDeviceSynchronize();
  printf("got %d\n", m[32]);
  return m[32] != 64;
}

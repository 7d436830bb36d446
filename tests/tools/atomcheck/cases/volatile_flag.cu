// One warp hands a message to another.
// The bug: a volatile flag, with fences, stands in for an atomic one.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: 42 (expected 42)
#include <cstdio>

#ifdef FIXED
__device__ int ready;
#else
__device__ volatile int ready;
#endif
__managed__ int message, received;

__global__ void handOver() {
  if (threadIdx.x == 32) {
    message = 42;
    __threadfence();
#ifdef FIXED
    atomicExch(&ready, 1);
#else
    ready = 1;  //~[bug strict] also: volatile_for_atomic
#endif
  } else if (threadIdx.x == 0) {
#ifdef FIXED
    while (atomicAdd(&ready, 0) == 0) continue;
#else
    while (ready == 0) continue;  //~[bug strict] warning: race (volatile_for_atomic)
#endif
    __threadfence();
    received = message;
  }
}

int main() {
  handOver<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 42)\n", received);
}

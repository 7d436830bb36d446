// Two boats each need both gates of a canal lock.
// Two locks are taken in opposite orders. Only some schedules deadlock.
//@ run bug
//@   prints: result: 2 (expected 2)
//@ run first_only: --rerun-steps 0
//@ run fixed: -DFIXED
//@   gpu prints: result: 2 ...
#include <cstdio>

__device__ int north = 0, south = 0;

__device__ void take(int* gate) {
  while (atomicCAS(gate, 0, 1) != 0) {  //~[bug] also: lock_order
  }
  __threadfence();
}
__device__ void give(int* gate) {
  __threadfence();
  atomicExch(gate, 0);
}

__global__ void cross(int* boats) {
#ifdef FIXED
  int *first = &north, *second = &south;
#else
  int *first = blockIdx.x ? &south : &north, *second = blockIdx.x ? &north : &south;
#endif
  take(first);
  take(second);  //~[bug] error: hang (lock_order)
  *boats += 1;
  give(second);
  give(first);
}

int main() {
  int *value, got = 0;
  cudaMalloc(&value, 2 * sizeof(int));
  cudaMemset(value, 0, 2 * sizeof(int));
  cross<<<2, 1>>>(value);
  cudaMemcpy(&got, value, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d (expected 2)\n", got);
  return got == 2 ? 0 : 1;
}

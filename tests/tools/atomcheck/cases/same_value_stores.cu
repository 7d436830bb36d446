// Clamps 128 values, and notes whether any changed.
// The bug: every thread that changes something stores 1 to the same flag.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: changed 1
#include <cstdio>

__managed__ int values[128], changed;

__global__ void clamp(int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (values[i] <= limit) return;
  values[i] = limit;
#ifdef FIXED
  atomicExch(&changed, 1);
#else
  changed = 1;  //~[bug strict] warning: race (equal_stores)
#endif
}

int main() {
  for (int i = 0; i < 128; i++) values[i] = i;
  clamp<<<2, 64>>>(50);
  cudaDeviceSynchronize();
  printf("result: changed %d\n", changed);
}

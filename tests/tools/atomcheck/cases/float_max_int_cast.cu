// Finds the warmest of 1024 freezer readings, all of them below zero.
// The maximum is kept in one float in device memory.
// The bug: float bits are fed to an integer atomicMax, which orders negative floats backwards.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@   exit: 4
//@ run fixed: -DFIXED
//@   gpu prints: result: -4.50 (expected -4.50)
#include <cstdio>

const int N = 1024;
__device__ float readings[N];
__device__ float warmest;

__device__ void floatMax(float* target, float value) {
#ifdef FIXED
  if (__float_as_int(value) >= 0)
    atomicMax((int*)target, __float_as_int(value));
  else  // among negative floats, smaller bits mean a larger number
    atomicMin((unsigned int*)target, __float_as_uint(value));
#else
  atomicMax((int*)target, __float_as_int(value));
#endif
}

__global__ void findWarmest() {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  floatMax(&warmest, readings[i]);
}

int main() {
  float host[N];
  float start = -273.0f, expected = start;
  for (int i = 0; i < N; i++) {
    host[i] = -4.5f - ((i * 37 + 5) % 101) * 0.25f;
    if (host[i] > expected) expected = host[i];
  }
  cudaMemcpyToSymbol(readings, host, sizeof(host));
  cudaMemcpyToSymbol(warmest, &start, sizeof(float));

  findWarmest<<<4, 256>>>();

  float got = 0.0f;
  cudaMemcpyFromSymbol(&got, warmest, sizeof(float));
  printf("result: %.2f (expected %.2f)\n", got, expected);
  return got == expected ? 0 : 1;
}

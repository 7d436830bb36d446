// Finds the largest of 64 negative floats with a CAS loop.
// The bug: a plain read seeds a float maximum's CAS loop, which leaves early if it cannot win.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: -1.0 (expected -1.0)
#include <cstdio>

__managed__ float largest = -1000.0F;

__device__ void maxFloat(float* target, float value) {
  int* bits = (int*)target;
#ifdef FIXED
  int seen = atomicOr(bits, 0);
#else
  int seen = *bits;  //~[bug strict] warning: race (plain_cas_seed)
#endif
  while (value > __int_as_float(seen)) {
    int guess = seen;
    seen = atomicCAS(bits, guess, __float_as_int(value));  //~[bug strict] also: plain_cas_seed
    if (seen == guess) break;
  }
}

__global__ void findLargest() { maxFloat(&largest, blockIdx.x * 32 + threadIdx.x - 64.0F); }

int main() {
  findLargest<<<2, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %.1f (expected -1.0)\n", largest);
}

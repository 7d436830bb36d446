// Adds doubles with a CAS loop, and finds the largest of 64 negative floats with another.
// The bug: a plain read seeds each loop, as in the Programming Guide's atomicAdd for doubles.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: 32.0 and -1.0 (expected 32.0 and -1.0)
#include <cstdio>

__managed__ double total;
__managed__ float largest = -1000.0F;

__device__ double addDouble(double* target, double amount) {
  unsigned long long* bits = (unsigned long long*)target;
#ifdef FIXED
  unsigned long long seen = atomicAdd(bits, 0), guess;
#else
  unsigned long long seen = *bits, guess;  //~[bug strict] warning: race (plain_cas_seed)
#endif
  do {
    guess = seen;
    seen = atomicCAS(bits, guess, __double_as_longlong(amount + __longlong_as_double(guess)));
    //~^[bug strict] also: plain_cas_seed
  } while (guess != seen);
  return __longlong_as_double(seen);
}

// This loop leaves early if it cannot win.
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

__global__ void addHalves() { addDouble(&total, 0.5); }
__global__ void findLargest() { maxFloat(&largest, blockIdx.x * 32 + threadIdx.x - 64.0F); }

int main() {
  addHalves<<<2, 32>>>();
  findLargest<<<2, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %.1f and %.1f (expected 32.0 and -1.0)\n", total, largest);
}

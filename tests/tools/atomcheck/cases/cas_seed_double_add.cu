// Adds doubles with a CAS loop.
// The bug: a plain read seeds the CAS loop, as in the Programming Guide's atomicAdd for doubles.
//@ run bug
//@ run strict: --strict
//@   exit: 1
//@ run fixed: -DFIXED
//@   prints: result: 32.0 (expected 32.0)
#include <cstdio>

__managed__ double total;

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

__global__ void addHalves() { addDouble(&total, 0.5); }

int main() {
  addHalves<<<2, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %.1f (expected 32.0)\n", total);
}

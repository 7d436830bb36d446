// Adds doubles with a CAS loop.
#include <cstdio>

__managed__ double total;

__device__ double addDouble(double* target, double amount) {
  unsigned long long* bits = (unsigned long long*)target;
  unsigned long long seen = *bits, guess;  // <-- fault
  do {
    guess = seen;
    seen = atomicCAS(bits, guess, __double_as_longlong(amount + __longlong_as_double(guess)));
  } while (guess != seen);
  return __longlong_as_double(seen);
}

__global__ void addHalves() { addDouble(&total, 0.5); }

int main() {
  addHalves<<<2, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %.1f (expected 32.0)\n", total);
}

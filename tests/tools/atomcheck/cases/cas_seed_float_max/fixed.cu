// Finds the largest of 64 negative floats with a CAS loop.
#include <cstdio>

__managed__ float largest = -1000.0F;

__device__ void maxFloat(float* target, float value) {
  int* bits = (int*)target;
  int seen = atomicOr(bits, 0);
  while (value > __int_as_float(seen)) {
    int guess = seen;
    seen = atomicCAS(bits, guess, __float_as_int(value));
    if (seen == guess) break;
  }
}

__global__ void findLargest() { maxFloat(&largest, blockIdx.x * 32 + threadIdx.x - 64.0F); }

int main() {
  findLargest<<<2, 32>>>();
  cudaDeviceSynchronize();
  printf("result: %.1f (expected -1.0)\n", largest);
}

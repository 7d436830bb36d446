// Keeps a count of items and a count of bytes in the two halves of one word.
#include <cstdio>

__managed__ unsigned long long packed;

__global__ void tally() {
  if (threadIdx.x < 32) {
    atomicAdd(&packed, 1ULL);
  } else {
    atomicAdd((unsigned*)&packed + 1, 3U);  // <-- fault
  }
}

int main() {
  tally<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %llu items, %llu bytes\n", packed & 0xffffffff, packed >> 32);
}

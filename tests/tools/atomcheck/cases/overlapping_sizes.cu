// Keeps a count of items and a count of bytes in the two halves of one word.
// The bug: one word is updated by 64-bit atomics, and half of it by 32-bit ones.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 32 items, 96 bytes
#include <cstdio>

__managed__ unsigned long long packed;

__global__ void tally() {
  if (threadIdx.x < 32) {
    atomicAdd(&packed, 1ULL);  //~[bug] also: mixed_size_atomics
  } else {
#ifdef FIXED
    atomicAdd(&packed, 3ULL << 32);
#else
    atomicAdd((unsigned*)&packed + 1, 3U);  //~[bug] error: race (mixed_size_atomics)
#endif
  }
}

int main() {
  tally<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %llu items, %llu bytes\n", packed & 0xffffffff, packed >> 32);
}

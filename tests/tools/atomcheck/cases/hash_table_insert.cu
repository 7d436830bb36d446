// Counts 256 keys, 40 of them distinct, in an open-addressed table.
// A probing loop claims slots with atomicCAS; it is not waiting.
//@ run
//@   prints: result: 40 keys, 256 counted
#include <cstdio>

const int SLOTS = 64;
__managed__ unsigned keys[SLOTS], counts[SLOTS];

__global__ void insert() {
  unsigned key = (blockIdx.x * blockDim.x + threadIdx.x) % 40 + 1;
  for (unsigned slot = key * key % SLOTS;; slot = (slot + 1) % SLOTS) {
    unsigned owner = atomicCAS(&keys[slot], 0, key);
    if (owner == 0 || owner == key) {
      atomicAdd(&counts[slot], 1);
      return;
    }
  }
}

int main() {
  insert<<<4, 64>>>();
  cudaDeviceSynchronize();
  unsigned distinct = 0, counted = 0;
  for (int slot = 0; slot < SLOTS; slot++) {
    distinct += keys[slot] != 0;
    counted += counts[slot];
  }
  printf("result: %u keys, %u counted\n", distinct, counted);
}

// Collects the multiples of three below 200.
// The bug: the index that the atomic returns is not checked against the capacity.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 67 found, room for 50
#include <cstdio>

__managed__ int found;

__global__ void collect(int* list, int capacity) {
  if (threadIdx.x % 3 != 0) return;
  int slot = atomicAdd(&found, 1);
#ifdef FIXED
  if (slot < capacity) list[slot] = threadIdx.x;
#else
  list[slot] = threadIdx.x;  //~[bug] error: out-of-bounds (overrun)
#endif
}

int main() {
  int* list;
  cudaMalloc(&list, 50 * sizeof(int));
  collect<<<1, 200>>>(list, 50);
  cudaDeviceSynchronize();
  printf("result: %d found, room for 50\n", found);
}

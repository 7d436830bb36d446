// Collects the multiples of three below 200.
#include <cstdio>

__managed__ int found;

__global__ void collect(int* list, int capacity) {
  if (threadIdx.x % 3 != 0) return;
  int slot = atomicAdd(&found, 1);
  list[slot] = threadIdx.x;  // <-- fault
}

int main() {
  int* list;
  cudaMalloc(&list, 50 * sizeof(int));
  collect<<<1, 200>>>(list, 50);
  cudaDeviceSynchronize();
  printf("result: %d found, room for 50\n", found);
}

// Two boats each need both gates of a canal lock.
#include <cstdio>

__device__ int north = 0, south = 0;

__device__ void take(int* gate) {
  while (atomicCAS(gate, 0, 1) != 0) {
  }
  __threadfence();
}  // <-- fault
__device__ void give(int* gate) {
  __threadfence();
  atomicExch(gate, 0);
}

__global__ void cross(int* boats) {
  int *first = blockIdx.x ? &south : &north, *second = blockIdx.x ? &north : &south;
  take(first);   // <-- fault
  take(second);  // <-- fault
  *boats += 1;
  give(second);
  give(first);
}

int main() {
  int *value, got = 0;
  cudaMalloc(&value, 2 * sizeof(int));
  cudaMemset(value, 0, 2 * sizeof(int));
  cross<<<2, 1>>>(value);
  cudaMemcpy(&got, value, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d (expected 2)\n", got);
  return got == 2 ? 0 : 1;
}

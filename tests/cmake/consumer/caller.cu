#include <cstdio>

__device__ unsigned count_lanes();

__global__ void show() {
  const unsigned lanes = count_lanes();
  if (threadIdx.x == 0) printf("%u lanes\n", lanes);
}

int main() {
  show<<<1, 32>>>();
  return cudaDeviceSynchronize();
}

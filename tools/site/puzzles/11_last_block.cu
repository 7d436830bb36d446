// Three blocks each leave a part, and the last to finish
// adds the parts up.

#include <cstdio>

__managed__ int part[3];
__managed__ int done = 0;
__managed__ int total = 0;

__global__ void sum() {
  part[blockIdx.x] = 10;
  if (atomicAdd(&done, 1) == 2) {
    total = part[0] + part[1] + part[2];
  }
}

int main() {
  sum<<<3, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("total = %d\n", total);
}

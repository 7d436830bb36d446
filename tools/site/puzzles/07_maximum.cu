// Two threads offer 5 and 9, and the larger should stay.

#include <cstdio>

__managed__ int best = 0;

__global__ void offer() {
  int mine = threadIdx.x == 0 ? 5 : 9;
  if (mine > best) {
    atomicExch(&best, mine);
  }
}

int main() {
  offer<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("best = %d\n", best);
}

// Two threads pass numbers through a tile, in two rounds.

#include <cstdio>

__managed__ int got[2];

__global__ void swap() {
  __shared__ int tile[2];
  int me = threadIdx.x, sum = 0;
  for (int n = 10; n <= 20; n += 10) {
    tile[me] = n;
    __syncthreads();
    sum += tile[1 - me];
  }
  got[me] = sum;
}

int main() {
  swap<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("got[0] = %d\n", got[0]);
  printf("got[1] = %d\n", got[1]);
}

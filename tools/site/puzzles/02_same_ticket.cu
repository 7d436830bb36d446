// Two threads each draw a numbered ticket.

#include <cstdio>

__managed__ int counter = 0;
__managed__ int ticket[2];

__global__ void draw() {
  atomicAdd(&counter, 1);
  ticket[threadIdx.x] = counter;
}

int main() {
  draw<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("ticket[0] = %d\n", ticket[0]);
  printf("ticket[1] = %d\n", ticket[1]);
}

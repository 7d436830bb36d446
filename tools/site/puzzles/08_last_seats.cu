// Four threads each try to buy one of two seats.

#include <cstdio>

__managed__ int seats = 2;

__global__ void buy() {
  if (atomicAdd(&seats, 0) > 0) {
    atomicSub(&seats, 1);
  }
}

int main() {
  buy<<<1, 4>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("seats = %d\n", seats);
}

// Picks any one thread. The stores race, and the author accepts that.
#include <cstdio>

__managed__ int winner = -1;

__global__ void pick() {
  winner = threadIdx.x;  // atomcheck: ignore
}

int main() {
  pick<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %s won\n", winner >= 0 ? "a writer" : "nobody");
}

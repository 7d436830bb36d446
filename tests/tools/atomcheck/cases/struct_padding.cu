// Fills structures field by field, then copies them whole.
// Whole structures are copied, with padding that nothing has written.
//@ run
//@   prints: result: 31 and 15.5
#include <cstdio>

struct __align__(16) Item {
  char tag;
  double weight;
};

__global__ void fill(Item* items) {
  items[threadIdx.x].tag = threadIdx.x;
  items[threadIdx.x].weight = threadIdx.x / 2.0;
}

__global__ void copy(Item* to, const Item* from) { to[threadIdx.x] = from[threadIdx.x]; }

int main() {
  Item *from, *to, last;
  cudaMalloc(&from, 32 * sizeof(Item));
  cudaMalloc(&to, 32 * sizeof(Item));
  fill<<<1, 32>>>(from);
  copy<<<1, 32>>>(to, from);
  cudaMemcpy(&last, to + 31, sizeof last, cudaMemcpyDeviceToHost);
  printf("result: %d and %.1f\n", last.tag, last.weight);
}

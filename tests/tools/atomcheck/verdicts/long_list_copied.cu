// Correct: a structure is copied whole, though most of its room is spare.
// Spare room in a structure is only moved.
//@ run
//@   gpu prints: last item 2
#include <cstdio>

struct List {
  int size;
  int items[128];
};

__global__ void fill(List* lists) {
  List& own = lists[threadIdx.x];
  for (own.size = 0; own.size < threadIdx.x; ++own.size) own.items[own.size] = own.size;
}

__global__ void reverse(const List* from, List* to) { to[3 - threadIdx.x] = from[threadIdx.x]; }

int main() {
  List *from, *to, copy[4];
  cudaMalloc(&from, sizeof copy);
  cudaMalloc(&to, sizeof copy);
  fill<<<1, 4>>>(from);
  reverse<<<1, 4>>>(from, to);
  cudaMemcpy(copy, to, sizeof copy, cudaMemcpyDeviceToHost);
  printf("last item %d\n", copy[0].items[copy[0].size - 1]);
}

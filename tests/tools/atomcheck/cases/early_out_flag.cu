// Three loops that stop early once a key is found. The key is absent, so all run to their end.
// Loops that do work look at a stop flag that nobody sets; they are not waiting.
//@ run
//@   prints: result: found 0, 6400 steps, 3200 marks
#include <cstdio>

__managed__ int keys[2048], found, steps, marks[3200];

__global__ void search(int key, int n) {
  for (int i = threadIdx.x; i < n && atomicAdd(&found, 0) == 0; i += blockDim.x) {
    if (keys[i] == key) atomicExch(&found, 1);
  }
}

__global__ void countSteps(int n) {
  unsigned state = threadIdx.x;
  int i = 0;
  for (; i < n && atomicAdd(&found, 0) == 0; i++) state = state * 1664525 + 1013904223;
  keys[threadIdx.x] = state;
  atomicAdd(&steps, i);
}

__global__ void mark(int n) {
  for (int i = threadIdx.x; i < n && atomicAdd(&found, 0) == 0; i += blockDim.x) marks[i] = 1;
}

int main() {
  search<<<1, 32>>>(7, 2048);
  countSteps<<<1, 32>>>(200);
  mark<<<1, 32>>>(3200);
  cudaDeviceSynchronize();
  int marked = 0;
  for (int m : marks) marked += m;
  printf("result: found %d, %d steps, %d marks\n", found, steps, marked);
}

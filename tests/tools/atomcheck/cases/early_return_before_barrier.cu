// Reverses 100 numbers in a block of 128 threads.
// Spare threads exit before a barrier, which does not wait for them.
//@ run
//@   prints: result: 0 of 100 misplaced
#include <cstdio>

__managed__ int numbers[100];

__global__ void reverse(int n) {
  __shared__ int copy[128];
  if (threadIdx.x >= n) return;
  copy[threadIdx.x] = numbers[threadIdx.x];
  __syncthreads();
  numbers[threadIdx.x] = copy[n - 1 - threadIdx.x];
}

int main() {
  for (int i = 0; i < 100; i++) numbers[i] = i;
  reverse<<<1, 128>>>(100);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < 100; i++) wrong += numbers[i] != 99 - i;
  printf("result: %d of 100 misplaced\n", wrong);
}

// One block takes a delivery and another makes a sale, under one lock.
// One path lacks its fence after locking. It races only if the other block goes first.
//@ run bug
//@   says: fence|acquire
//@ run fixed: -DFIXED
//@   gpu prints: result: 26 ...
#include <cstdio>

__device__ int door = 0;

__device__ void deliver(int* stock) {
  while (atomicCAS(&door, 0, 1) != 0) {
  }
#ifdef FIXED
  __threadfence();
#endif
  *stock += 30;  //~[bug] also: unordered_lock
  __threadfence();
  atomicExch(&door, 0);
}

__device__ void sell(int* stock) {
  while (atomicCAS(&door, 0, 1) != 0) {
  }
  __threadfence();
  *stock -= 4;  //~[bug] error: race (unordered_lock)
  __threadfence();
  atomicExch(&door, 0);
}

__global__ void trade(int* stock) {
  if (blockIdx.x == 0)
    deliver(stock);
  else
    sell(stock);
}

int main() {
  int *value, got = 0;
  cudaMalloc(&value, 2 * sizeof(int));
  cudaMemset(value, 0, 2 * sizeof(int));
  trade<<<2, 1>>>(value);
  cudaMemcpy(&got, value, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d (expected 26)\n", got);
  return got == 26 ? 0 : 1;
}

// Two threads move money between two accounts, in opposite directions.
// The bug: two transfers take the same two locks in opposite orders.
//@ run bug
//@   says: lesson: locks
//@ run fixed: -DFIXED
//@   prints: result: 110 and 90
#include <cstdio>

__device__ int locks[2];
__managed__ int balance[2] = {100, 100};

__device__ void lock(int account) {
  while (atomicCAS(&locks[account], 0, 1) != 0) continue;  //~[bug] error: hang (lock_order)
  __threadfence();
}

__device__ void unlock(int account) {
  __threadfence();
  atomicExch(&locks[account], 0);
}

__global__ void transfer() {
  int from = threadIdx.x, to = 1 - from, amount = 10 * (from + 1);
#ifdef FIXED
  lock(min(from, to));
  lock(max(from, to));
#else
  lock(from);
  lock(to);
#endif
  balance[from] -= amount;
  balance[to] += amount;
  unlock(to);
  unlock(from);
}

int main() {
  transfer<<<1, 2>>>();
  cudaDeviceSynchronize();
  printf("result: %d and %d\n", balance[0], balance[1]);
}

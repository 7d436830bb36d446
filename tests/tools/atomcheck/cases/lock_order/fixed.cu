// Two threads move money between two accounts, in opposite directions.
#include <cstdio>

__device__ int locks[2];
__managed__ int balance[2] = {100, 100};

__device__ void lock(int account) {
  while (atomicCAS(&locks[account], 0, 1) != 0) continue;
  __threadfence();
}

__device__ void unlock(int account) {
  __threadfence();
  atomicExch(&locks[account], 0);
}

__global__ void transfer() {
  int from = threadIdx.x, to = 1 - from, amount = 10 * (from + 1);
  lock(min(from, to));
  lock(max(from, to));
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

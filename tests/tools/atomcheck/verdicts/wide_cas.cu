// A sum and a count change together, in one 128-bit compare-and-swap.
// A 128-bit CAS is one step for each lane.
//@ run: -arch=sm_90
//@   gpu prints: result: 992 64
#include <cstdio>
struct alignas(16) Tally {
  unsigned long long sum, count;
};
__global__ void add(Tally* tally) {
  for (Tally old{}, found;; old = found) {
    found = atomicCAS(tally, old, Tally{old.sum + threadIdx.x, old.count + 1});
    if (found.sum == old.sum && found.count == old.count) return;
  }
}
int main() {
  Tally* t;
  cudaMallocManaged(&t, sizeof *t);
  *t = {};
  add<<<2, 32>>>(t);
  cudaDeviceSynchronize();
  printf("result: %llu %llu\n", t->sum, t->count);
}

// Faulty: the last block reads the total with atomicAdd(p, 0), and no fence orders it.
// An atomic that changes nothing is a load, and may be stale.
//@ run
#include <cassert>
#include <cstdio>
__device__ int total;
__device__ unsigned tickets;
__global__ void sum() {
  atomicAdd(&total, 1);
  __syncthreads();
  if (threadIdx.x == 0 && atomicInc(&tickets, gridDim.x) == gridDim.x - 1) {
    const int all = atomicAdd(&total, 0);
    assert(all == 128);  //~ error: trap (assertion)
    printf("total %d\n", all);
  }
}
int main() {
  sum<<<4, 32>>>();
  return cudaDeviceSynchronize();
}

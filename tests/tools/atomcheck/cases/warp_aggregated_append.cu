// Collects the multiples of three below 200, with one atomic a warp.
// One lane reserves room for its whole warp.
//@ run
//@   prints: result: 67 kept, sum 6633
#include <cstdio>

__managed__ int kept, list[200];

__global__ void collect(int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  bool keep = i < n && i % 3 == 0;
  unsigned keepers = __ballot_sync(0xffffffff, keep);
  if (!keep) return;
  int leader = __ffs(keepers) - 1, first = 0;
  if (lane == leader) first = atomicAdd(&kept, __popc(keepers));
  first = __shfl_sync(keepers, first, leader);
  list[first + __popc(keepers & ((1U << lane) - 1))] = i;
}

int main() {
  collect<<<4, 64>>>(200);
  cudaDeviceSynchronize();
  int sum = 0;
  for (int i = 0; i < kept; i++) sum += list[i];
  printf("result: %d kept, sum %d\n", kept, sum);
}

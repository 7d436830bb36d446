// A tile of four warps, in reserved shared memory.
//@ run: -arch=sm_80
//@   gpu prints: 256
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
namespace cg = cooperative_groups;
__global__ void k(int* o) {
  auto t = cg::tiled_partition<128>(cg::this_thread_block());
  int z = cg::reduce(t, 1, cg::plus<int>());
  if (!t.thread_rank()) atomicAdd(o, z);
}
int main() {
  int* o;
  cudaMallocManaged(&o, 4);
  *o = 0;
  k<<<1, 256>>>(o);
  cudaDeviceSynchronize();
  printf("%d\n", *o);
}

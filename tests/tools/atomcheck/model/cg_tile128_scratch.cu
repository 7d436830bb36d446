// A correct use of cooperative groups. Nothing in it is the user's to mend.
//@ run
//@   gpu prints: 256
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
namespace cg = cooperative_groups;
__global__ void k(int* o) {
  __shared__ cg::block_tile_memory<256> m;
  auto t = cg::tiled_partition<128>(cg::this_thread_block(m));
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

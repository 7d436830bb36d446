// Block 1 of a cluster adds to a counter of block 0, which neither waits for it nor outlasts it.
// The block that owns the counter has exited.
//@ run exits: -arch=sm_90
//@   says: counts\[3\]
// It reads the counter too soon.
//@ run stays: -arch=sm_90 -- stays
//@   says: cluster\.sync
#include <cooperative_groups.h>
__managed__ int result;
template <bool stays>
__global__ void __cluster_dims__(2, 1, 1) count() {
  __shared__ int counts[4];
  const auto cluster = cooperative_groups::this_cluster();
  counts[3] = 0;
  cluster.sync();
  if (cluster.block_rank() == 1) atomicAdd(cluster.map_shared_rank(counts, 0) + 3, 1);
  //~^[exits] error: invalid-address (owner_has_exited)
  //~^[stays] error: race (read_back_atomic)
  if (!stays) return;
  if (cluster.block_rank() == 0) result = counts[3];  //~[stays] also: read_back_atomic
  cluster.sync();
}
int main(int argc, char**) {
  (argc > 1 ? count<true> : count<false>)<<<2, 1>>>();
  cudaDeviceSynchronize();
}

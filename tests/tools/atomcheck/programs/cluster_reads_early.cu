// Block 1 of a cluster adds to a counter of block 0, which neither waits for it nor outlasts it.
#include <cooperative_groups.h>
__managed__ int result;
__global__ void __cluster_dims__(2, 1, 1) count() {
  __shared__ int counts[4];
  const auto cluster = cooperative_groups::this_cluster();
  counts[3] = 0;
  cluster.sync();
  if (cluster.block_rank() == 1) atomicAdd(cluster.map_shared_rank(counts, 0) + 3, 1);  // <-- fault
#ifdef STAYS
  if (cluster.block_rank() == 0) result = counts[3];
  cluster.sync();
#endif
}
int main() {
  count<<<2, 1>>>();
  cudaDeviceSynchronize();
}

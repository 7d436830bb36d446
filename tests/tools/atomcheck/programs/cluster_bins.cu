// Two blocks of a cluster each own half of the bins, and add to the other's through distributed
// shared memory.
// Atomics on distributed shared memory.
//@ run right: -arch=sm_90
//@   gpu prints: result: 8 8
// The other block may not have cleared its bins.
//@ run bug: -arch=sm_90 -DBUG
#include <cooperative_groups.h>
#include <cstdio>
__global__ void __cluster_dims__(2, 1, 1) count(int* out) {
  __shared__ int bins[32];
  const auto cluster = cooperative_groups::this_cluster();
  if (threadIdx.x < 32) bins[threadIdx.x] = 0;  //~[bug] also: store_beside_atomic
#ifdef BUG
  __syncthreads();
#else
  cluster.sync();
#endif
  const int bin = (blockIdx.x * blockDim.x + threadIdx.x) * 7 % 64;
  atomicAdd(cluster.map_shared_rank(bins, bin / 32) + bin % 32, 1);
  //~^[bug] error: race (store_beside_atomic)
  cluster.sync();
  if (threadIdx.x < 32) atomicAdd(&out[cluster.block_rank() * 32 + threadIdx.x], bins[threadIdx.x]);
}
int main() {
  int* out;
  cudaMallocManaged(&out, 256);
  cudaMemset(out, 0, 256);
  count<<<4, 128>>>(out);
  cudaDeviceSynchronize();
  printf("result: %d %d\n", out[0], out[63]);
}

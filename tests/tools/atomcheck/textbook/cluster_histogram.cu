// A histogram with more bins than one block should hold, spread over a cluster's shared memory.
// Clusters by a launch attribute.
//@ run: -gencode arch=compute_90,code=sm_90
//@   gpu prints: PASSED
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <vector>

#include "common.h"

namespace cg = cooperative_groups;

__global__ void histogram(const int* values, int n, int* bins, int perBlock, int* largest) {
  extern __shared__ int own[];
  cg::cluster_group cluster = cg::this_cluster();
  cg::grid_group grid = cg::this_grid();
  for (int i = threadIdx.x; i < perBlock; i += blockDim.x) own[i] = 0;
  auto token = cluster.barrier_arrive();
  int most = 0;
  for (int i = grid.thread_rank(); i < n; i += grid.num_threads()) most = max(most, values[i]);
  cg::reduce_update_async(cg::tiled_partition<32>(cg::this_thread_block()),
                          cuda::atomic_ref<int, cuda::thread_scope_device>(*largest), most,
                          cg::greater<int>());
  cluster.barrier_wait(std::move(token));
  for (int i = grid.thread_rank(); i < n; i += grid.num_threads())
    atomicAdd(cluster.map_shared_rank(own, values[i] / perBlock) + values[i] % perBlock, 1);
  cluster.sync();
  for (int i = threadIdx.x; i < perBlock; i += blockDim.x)
    atomicAdd(&bins[cluster.block_rank() * perBlock + i], own[i]);
}

int main() {
  const int n = 6000, clusterSize = 4, perBlock = 200, nbins = clusterSize * perBlock;
  int *values, *bins, *largest, supported, clusters;
  CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrClusterLaunch, pickFastestDevice()));
  CHECK(cudaMallocManaged(&values, n * sizeof(int)));
  CHECK(cudaMallocManaged(&bins, (nbins + 1) * sizeof(int)));
  CHECK(cudaMemset(bins, 0, (nbins + 1) * sizeof(int)));
  largest = bins + nbins;
  std::vector<int> expected(nbins);
  for (int i = 0; i < n; i++) expected[values[i] = i * 37 % nbins]++;

  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {clusterSize, 1, 1};
  cudaLaunchConfig_t config = {12, 128, perBlock * sizeof(int), 0, &attribute, 1};
  CHECK(cudaFuncSetAttribute(histogram, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             config.dynamicSmemBytes));
  CHECK(cudaOccupancyMaxActiveClusters(&clusters, histogram, &config));
  CHECK(cudaLaunchKernelEx(&config, histogram, values, n, bins, perBlock, largest));
  CHECK(cudaDeviceSynchronize());
  int wrong = !supported || clusters < 1 || *largest != nbins - 1;
  for (int i = 0; i < nbins; i++) wrong += bins[i] != expected[i];
  return verdict(wrong);
}

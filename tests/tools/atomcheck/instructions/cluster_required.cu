// The kernel needs a cluster, and leaves its size to the launch. The argument is that size, or 0
// for a launch that gives none.
// The launch gives the cluster its size.
//@ run two: -arch=sm_90 -- 2
// The kernel needs a cluster, and the launch gives none.
//@ run none: -arch=sm_90 -- 0
//@   exit: 3
//@   says: cudaErrorInvalidClusterSize
#include <cooperative_groups.h>

#include <cstdlib>

__global__ void __cluster_dims__() note_size(unsigned* blocks) {
  if (blockIdx.x == 0) *blocks = cooperative_groups::this_cluster().num_blocks();
}

int main(int, char** argv) {
  const unsigned wanted = std::atoi(argv[1]);
  unsigned* blocks;
  cudaMallocManaged(&blocks, sizeof *blocks);
  *blocks = 0;
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {wanted, 1, 1};
  const cudaLaunchConfig_t launch{4, 1, 0, nullptr, &cluster, wanted != 0 ? 1U : 0U};
  cudaLaunchKernelEx(&launch, note_size, blocks);
  cudaDeviceSynchronize();
  return *blocks != wanted;
}

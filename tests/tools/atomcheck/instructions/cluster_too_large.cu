// The kernel allows clusters of two blocks. The argument is the size that it is launched with.
// Each launch has a %gridid of its own.
//@ run two: -arch=sm_90 -- 2
// The cluster is larger than the kernel's bound.
//@ run four: -arch=sm_90 -- 4
//@   exit: 3
//@   says: cudaErrorInvalidClusterSize
#include <cstdio>
#include <cstdlib>

__global__ void __launch_bounds__(32, 1, 2) note_grid(unsigned long long* id) {
  if (blockIdx.x == 0) asm("mov.u64 %0, %%gridid;" : "=l"(*id));
}

int main(int, char** argv) {
  unsigned long long* ids;
  cudaMallocManaged(&ids, 2 * sizeof *ids);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {unsigned(std::atoi(argv[1])), 1, 1};
  const cudaLaunchConfig_t launch{4, 1, 0, nullptr, &cluster, 1};
  cudaLaunchKernelEx(&launch, note_grid, ids);
  cudaLaunchKernelEx(&launch, note_grid, ids + 1);
  cudaDeviceSynchronize();
  return ids[0] == ids[1];
}

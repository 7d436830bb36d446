// Kernels that leave their cluster's size to the launch. The arguments are the kernel and that
// size, or 0 for a launch that gives none.
//@ run required: -arch=sm_90 -- required 2
//@ run none: -arch=sm_90 -- required 0
//@   exit: 3
//@   says: cudaErrorInvalidClusterSize
//@ run bounded: -arch=sm_90 -- bounded 2
//@ run too_large: -arch=sm_90 -- bounded 4
//@   exit: 3
//@   says: cudaErrorInvalidClusterSize
#include <cooperative_groups.h>

#include <cstdlib>
#include <cstring>

// This needs a cluster.
__global__ void __cluster_dims__() note_size(unsigned long long* blocks) {
  if (blockIdx.x == 0) *blocks = cooperative_groups::this_cluster().num_blocks();
}

// This allows clusters of two blocks. Each launch has a %gridid of its own.
__global__ void __launch_bounds__(32, 1, 2) note_grid(unsigned long long* id) {
  if (blockIdx.x == 0) asm("mov.u64 %0, %%gridid;" : "=l"(*id));
}

int main(int, char** argv) {
  const bool is_required = std::strcmp(argv[1], "required") == 0;
  const unsigned size = std::atoi(argv[2]);
  unsigned long long* notes;
  cudaMallocManaged(&notes, 2 * sizeof *notes);
  notes[0] = notes[1] = 0;
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {size, 1, 1};
  const cudaLaunchConfig_t launch{4, 1, 0, nullptr, &cluster, size != 0 ? 1U : 0U};
  cudaLaunchKernelEx(&launch, is_required ? note_size : note_grid, notes);
  if (!is_required) cudaLaunchKernelEx(&launch, note_grid, notes + 1);
  cudaDeviceSynchronize();
  return is_required ? notes[0] != size : notes[0] == notes[1];
}

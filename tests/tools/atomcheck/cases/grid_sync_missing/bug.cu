// Adds up 256 weights, then gives each thread the total less its own.
#include <cooperative_groups.h>
#include <cstdio>

namespace cg = cooperative_groups;
__managed__ int total, others[256];

__global__ void share() {
  cg::grid_group grid = cg::this_grid();
  int weight = grid.thread_rank();
  atomicAdd(&total, weight);
  cg::this_thread_block().sync();
  others[weight] = total - weight;  // <-- fault
}

int main() {
  cudaLaunchCooperativeKernel((void*)share, 4, 64, nullptr);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < 256; i++) wrong += others[i] != 255 * 128 - i;
  printf("result: %d of 256 shares wrong\n", wrong);
}

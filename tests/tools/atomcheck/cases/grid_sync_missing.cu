// Adds up 256 weights, then gives each thread the total less its own.
// The bug: the blocks synchronise only within themselves before reading a grid-wide sum.
//@ run bug
//@ run fixed: -- fixed
//@   prints: result: 0 of 256 shares wrong
#include <cooperative_groups.h>
#include <cstdio>

namespace cg = cooperative_groups;
__managed__ int total, others[256];

template <bool fixed>
__global__ void share() {
  cg::grid_group grid = cg::this_grid();
  int weight = grid.thread_rank();
  atomicAdd(&total, weight);  //~[bug] also: read_back_atomic
  fixed ? grid.sync() : cg::this_thread_block().sync();
  others[weight] = total - weight;  //~[bug] error: race (read_back_atomic)
}

int main(int argc, char**) {
  cudaLaunchCooperativeKernel((void*)(argc > 1 ? share<true> : share<false>), 4, 64, nullptr);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < 256; i++) wrong += others[i] != 255 * 128 - i;
  printf("result: %d of 256 shares wrong\n", wrong);
}

// A dot product in bfloat16, summed across the grid by a cooperative launch.
// bfloat16, wide tiles and a grid sync.
//@ run: -arch sm_86 --use_fast_math
//@   gpu prints: PASSED
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>

#include "common.h"

namespace cg = cooperative_groups;

__global__ void dot(const __nv_bfloat162* a, const __nv_bfloat162* b, int n, float* partial,
                    __nv_bfloat162* blocks) {
  cg::grid_group grid = cg::this_grid();
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  __nv_bfloat162 sum = __float2bfloat162_rn(0);
  for (int i = grid.thread_rank(); i < n; i += grid.size())
    sum = __hfma2_relu(a[i], __ldg(b + i), sum);
  const float total = cg::reduce(tile, __low2float(sum) + __high2float(sum), cg::plus<float>());
  if (tile.thread_rank() == 0) partial[grid.thread_rank() / 64] = total;
  if (threadIdx.x == 0) atomicAdd(blocks, __floats2bfloat162_rn(1, 2));
  grid.sync();
  if (grid.thread_rank() != 0) return;
  for (int i = 1; i < grid.size() / 64; i++) partial[0] += partial[i];
}

int main() {
  int n = 4096, perUnit, grid = 4;
  __nv_bfloat162 *a, *b, *blocks;
  float* partial;
  pickFastestDevice();
  CHECK(cudaMallocManaged(&a, n * sizeof *a));
  CHECK(cudaMallocManaged(&b, n * sizeof *b));
  CHECK(cudaMallocManaged(&blocks, sizeof *blocks));
  CHECK(cudaMallocManaged(&partial, 64 * sizeof(float)));
  for (int i = 0; i < n; i++)
    a[i] = __floats2bfloat162_rn(1, 2), b[i] = __floats2bfloat162_rn(0.5f, i % 2);
  *blocks = __floats2bfloat162_rn(0, 0);
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perUnit, dot, 128, 0));
  void* arguments[] = {&a, &b, &n, &partial, &blocks};
  CHECK(cudaLaunchCooperativeKernel((void*)dot, grid, 128, arguments));
  CHECK(cudaDeviceSynchronize());
  return verdict(perUnit < 1 || partial[0] != 1.5f * n || __high2float(*blocks) != 2 * grid);
}

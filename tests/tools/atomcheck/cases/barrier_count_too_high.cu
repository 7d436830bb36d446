// One warp of two writes a tile and reads it back, with a cuda::barrier in between.
// The bug: a cuda::barrier expects the whole block, and one warp has left.
//@ run bug
//@ run fixed: -- fixed
//@   prints: result: 31 (expected 31)
#include <cstdio>
#include <cuda/barrier>

__managed__ int first;

template <bool fixed>
__global__ void reverse() {
  __shared__ int tile[32];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  if (threadIdx.x == 0) init(&filled, fixed ? 32 : blockDim.x);
  __syncthreads();
  if (threadIdx.x >= 32) return;
  tile[threadIdx.x] = threadIdx.x;
  filled.arrive_and_wait();  //~[bug] error: hang (never_signalled)
  if (threadIdx.x == 0) first = tile[31];
}

int main(int argc, char**) {
  (argc > 1 ? reverse<true> : reverse<false>)<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 31)\n", first);
}

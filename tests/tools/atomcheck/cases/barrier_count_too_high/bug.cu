// One warp of two writes a tile and reads it back, with a cuda::barrier in between.
#include <cstdio>
#include <cuda/barrier>

__managed__ int first;

__global__ void reverse() {
  __shared__ int tile[32];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  if (threadIdx.x == 0) init(&filled, blockDim.x);
  __syncthreads();
  if (threadIdx.x >= 32) return;
  tile[threadIdx.x] = threadIdx.x;
  filled.arrive_and_wait();  // <-- fault
  if (threadIdx.x == 0) first = tile[31];
}

int main() {
  reverse<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 31)\n", first);
}

// Each thread copies a word through a block's pipeline, and then reads its neighbour's.
// Each lane's copy reports to the pipeline by itself.
//@ run: -arch=sm_80
//@   gpu prints: result: 2 126
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init
__managed__ int in[64], out[64];
__global__ void rotate() {
  __shared__ int tile[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
  for (int round = 0; round < 2; ++round) {
    pipe.producer_acquire();
    cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], cuda::aligned_size_t<4>(4), pipe);
    pipe.producer_commit();
    pipe.consumer_wait();
    out[threadIdx.x] += tile[(threadIdx.x + 1) % 64];
    pipe.consumer_release();
  }
}
int main() {
  for (int i = 0; i < 64; ++i) in[i] = i;
  rotate<<<1, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d %d\n", out[0], out[62]);
}

// Faulty: 1,024 threads of this kernel need more registers than a block may have. A GPU rejects the
// launch.
// A block needs more registers than it may have, so its launch fails.
//@ run: -arch=sm_90
//@   exit: 3
//@   gpu prints: cudaErrorLaunchOutOfResources
//@   says: __launch_bounds__
#include <cstdio>
__global__ void hungry(float* p) {
  volatile float* own = p + 96 * threadIdx.x;
  float r[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) r[i] = own[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 96; ++i) own[i] = r[95 - i];
}
int main() {
  float* p;
  cudaMalloc(&p, 4 * 96 * 1024);
  cudaMemset(p, 0, 4 * 96 * 1024);
  hungry<<<1, 1024>>>(p);
  puts(cudaGetErrorName(cudaGetLastError()));
}

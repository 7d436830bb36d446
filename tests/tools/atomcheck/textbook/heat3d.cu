// Heat spreads through a cube. The volume is pitched, and the coefficients are in constant memory.
// Pitched volumes.
//@ run: -std=c++14 -g -G
//@   gpu prints: PASSED
#include <math.h>

#include <algorithm>
#include <vector>

#include "common.h"

#define N 14
__constant__ float weights[2];

__device__ float& at(cudaPitchedPtr v, int x, int y, int z) {
  return ((float*)((char*)v.ptr + (z * v.ysize + y) * v.pitch))[x];
}

__global__ void step(cudaPitchedPtr in, cudaPitchedPtr out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x >= N - 1 || y >= N - 1) return;
  for (int z = 1; z < N - 1; z++)
    at(out, x, y, z) =
        weights[0] * at(in, x, y, z) +
        weights[1] * (at(in, x - 1, y, z) + at(in, x + 1, y, z) + at(in, x, y - 1, z) +
                      at(in, x, y + 1, z) + at(in, x, y, z - 1) + at(in, x, y, z + 1));
}

int main() {
  std::vector<float> cube(N * N * N);
  cube[(7 * N + 7) * N + 7] = 1000;
  const float w[2] = {0.4f, 0.1f};
  const cudaExtent extent = make_cudaExtent(N * sizeof(float), N, N);
  cudaPitchedPtr a, b;
  CHECK(cudaMemcpyToSymbol(weights, w, sizeof w));
  CHECK(cudaMalloc3D(&a, extent));
  CHECK(cudaMalloc3D(&b, extent));
  CHECK(cudaMemset3D(b, 0, extent));
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(cube.data(), N * sizeof(float), N, N);
  copy.dstPtr = a;
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  CHECK(cudaFuncSetCacheConfig(step, cudaFuncCachePreferL1));
  for (int t = 0; t < 4; t++, std::swap(a, b)) step<<<dim3(2, 2), dim3(8, 8)>>>(a, b);
  copy.dstPtr = copy.srcPtr;
  copy.srcPtr = a;
  copy.kind = cudaMemcpyDeviceToHost;
  CHECK(cudaMemcpy3D(&copy));
  double heat = 0;
  for (float value : cube) heat += value;
  return verdict(fabs(heat - 1000) > 0.01 || fabs(cube[(7 * N + 7) * N + 11] - 0.1) > 1e-5);
}

// A packed atomic is two scalar ones.
//@ run
//@   gpu prints: 2 1
#include <cuda_fp16.h>
#include <cstdio>
__global__ void k(__half* p) {
  if (threadIdx.x == 0)
    atomicAdd(p, __float2half(1));
  else
    atomicAdd((__half2*)p, __floats2half2_rn(1, 1));
}
int main() {
  __half* p;
  cudaMallocManaged(&p, 4);
  cudaMemset(p, 0, 4);
  k<<<1, 2>>>(p);
  cudaDeviceSynchronize();
  printf("%g %g\n", __half2float(p[0]), __half2float(p[1]));
}

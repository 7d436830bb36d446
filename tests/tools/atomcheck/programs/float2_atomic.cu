// A vector atomic.
//@ run: -arch=sm_90
//@   gpu prints: 0 0 0 0 128
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>
struct S {
  __half2 h2;
  __half h[2];
  __nv_bfloat16 b[2];
  __nv_bfloat162 b2;
  float2 f;
};
__global__ void k(S* s) { atomicAdd(&s->f, make_float2(1, 2)); }
int main() {
  S* s;
  cudaMallocManaged(&s, sizeof(S));
  cudaMemset(s, 0, sizeof(S));
  k<<<2, 32>>>(s);
  cudaDeviceSynchronize();
  printf("%g %g %g %g %g\n", __high2float(s->h2), __half2float(s->h[1]), __bfloat162float(s->b[1]),
         __high2float(s->b2), s->f.y);
}

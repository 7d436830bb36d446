// Compiled only for mutation_test.cpp to damage, so it is short and uses a little of everything.
// Each kernel is given 256 zeroed ints.

#include <cuda_fp16.h>

#include <cassert>
#include <cstdio>

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* entry = &table[1];
__constant__ float scale = 1.5F;

__device__ __noinline__ int triangle(int n) { return n <= 0 ? 0 : n + triangle(n - 1); }
__device__ __noinline__ int twice(int n) { return 2 * n; }
__device__ int (*functions[2])(int) = {triangle, twice};

__global__ void calls(int* data) {
  const unsigned t = threadIdx.x;
  int local[4] = {1, data[1], 3, 4};
  local[t % 4] += *entry;
  assert(t < 64);
  data[t + 8] = functions[t % 2](local[data[0] & 3]);
  if (t == 0) printf("%d %5.2f %s\n", data[8], scale, "text");
}

__global__ void cooperates(int* data) {
  __shared__ int sum;
  const unsigned t = threadIdx.x;
  if (t == 0) sum = 0;
  __syncthreads();
  const unsigned mask = __activemask();
  atomicAdd(&sum, __shfl_xor_sync(mask, t, 1) + __match_any_sync(mask, t / 2));
  __syncwarp(mask);
  data[t] = __syncthreads_count(__ballot_sync(mask, t & 1) > t) + sum;
}

__global__ void waits(int* data) {
  while (atomicCAS(data, 0, 1) != 0) __nanosleep(10);
  __threadfence();
  ++data[1];
  __threadfence();
  atomicExch(data, 0);
#pragma unroll 1
  for (int tries = 0; tries < 5 && *static_cast<volatile int*>(data + 1) < 2; ++tries) {
  }
}

__global__ void computes(int* data) {
  const int t = static_cast<int>(threadIdx.x);
  const int4 v = reinterpret_cast<int4*>(data)[t];
  const long long wide = (v.x + 7LL) * t / (v.y + 3) % (t + 1);
  const float real = sqrtf(static_cast<float>(wide)) * scale / static_cast<float>(t + 1);
  const __half2 pair = __hadd2(__floats2half2_rn(real, 1), __float2half2_rn(scale));
  atomicAdd(reinterpret_cast<double*>(data + 200), fmin(double{real}, 2.0));
  reinterpret_cast<int2*>(data)[t + 64] = {
      __popc(__brev(t)) + __clzll(wide) + __mulhi(v.z, t) + __float2int_rd(__low2float(pair)),
      static_cast<int>(__byte_perm(v.w, t, t) + __funnelshift_l(v.w, t, t))};
}

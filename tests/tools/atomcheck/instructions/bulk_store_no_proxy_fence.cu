// A block widens a row of readings in shared memory, and one thread sends it out with a bulk (TMA)
// store.
// A bulk store reads plain writes with no proxy fence.
//@ run bug: -arch=sm_90
//@   says: fence\.proxy\.async
//@ run fixed: -arch=sm_90 -DFIXED
//@   gpu prints: result: 1920 ...
#include <cuda_bf16.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t e_ = (call);                                              \
    if (e_ != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

const int ROWS = 2, WIDTH = 128;

__global__ void widen(const __nv_bfloat16* in, float* out) {
  __shared__ alignas(128) float row[WIDTH];
  row[threadIdx.x] = __bfloat162float(in[blockIdx.x * WIDTH + threadIdx.x]);
  //~^[bug] error: race (no_proxy_fence)
#ifdef FIXED
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    unsigned from = __cvta_generic_to_shared(row), bytes = sizeof row;
    float* to = out + blockIdx.x * WIDTH;
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(from),
                 "r"(bytes)
                 //~^[bug] also: no_proxy_fence
                 : "memory");
    asm volatile("cp.async.bulk.commit_group;");
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

int main() {
  __nv_bfloat16 host[ROWS * WIDTH], *in;
  float got[ROWS * WIDTH], *out, sum = 0;
  for (int i = 0; i < ROWS * WIDTH; i++) host[i] = __float2bfloat16(i % 16);
  CHECK(cudaMalloc(&in, sizeof host));
  CHECK(cudaMalloc(&out, sizeof got));
  CHECK(cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice));
  widen<<<ROWS, WIDTH>>>(in, out);
  CHECK(cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost));
  for (float v : got) sum += v;
  printf("result: %g (expected 1920)\n", sum);
  return sum == 1920 ? 0 : 1;
}

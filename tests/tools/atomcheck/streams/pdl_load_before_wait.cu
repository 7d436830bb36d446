// Picks each customer's best shop. The kernel is launched as a programmatic dependent of the one
// that makes its inputs.
// A programmatic dependent reads its predecessor's output before the wait.
//@ run bug: -arch=sm_90
//@   says: cudaGridDependencySynchronize
//@ run fixed: -arch=sm_90 -DFIXED
//@   gpu prints: result: 76 ...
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

const int CUSTOMERS = 4, SHOPS = 32;

__global__ void prepare(float* rating, float* bonus) {
  cudaTriggerProgrammaticLaunchCompletion();
  rating[blockIdx.x * SHOPS + threadIdx.x] = (threadIdx.x + blockIdx.x) % 5;
  if (blockIdx.x == 0) bonus[threadIdx.x] = threadIdx.x == 19 ? 100 : 0;
  //~^[bug] also: before_dependency_wait
}

__global__ void pick(const float* rating, const float* bonus, int* best) {
#ifdef FIXED
  cudaGridDependencySynchronize();
#endif
  float extra = bonus[threadIdx.x];  //~[bug] error: race (before_dependency_wait)
#ifndef FIXED
  cudaGridDependencySynchronize();
#endif
  int key = int(rating[blockIdx.x * SHOPS + threadIdx.x] + extra) * SHOPS + threadIdx.x;
  key = __reduce_max_sync(0xffffffff, key);
  if (threadIdx.x == 0) best[blockIdx.x] = key % SHOPS;
}

int main() {
  float *rating, *bonus;
  int *best, got[CUSTOMERS], sum = 0;
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaMalloc(&rating, CUSTOMERS * SHOPS * sizeof(float)));
  CHECK(cudaMalloc(&bonus, SHOPS * sizeof(float)));
  CHECK(cudaMalloc(&best, sizeof got));
  CHECK(cudaMemsetAsync(bonus, 0, SHOPS * sizeof(float), stream));
  prepare<<<CUSTOMERS, SHOPS, 0, stream>>>(rating, bonus);

  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {};
  config.gridDim = CUSTOMERS, config.blockDim = SHOPS, config.stream = stream;
  config.attrs = &early, config.numAttrs = 1;
  CHECK(cudaLaunchKernelEx(&config, pick, (const float*)rating, (const float*)bonus, best));
  CHECK(cudaMemcpyAsync(got, best, sizeof got, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaStreamSynchronize(stream));
  for (int b : got) sum += b;
  printf("result: %d (expected %d)\n", sum, 19 * CUSTOMERS);
  return sum == 19 * CUSTOMERS ? 0 : 1;
}

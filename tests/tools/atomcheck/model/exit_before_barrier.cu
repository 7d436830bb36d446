// Adds up the weights of 700 crates. Each block takes 128 at a time and folds them in shared
// memory.
// Threads leave early, and the rest read the slots that they should have filled.
//@ run bug
//@   exit: 4
//@ run fixed: -DFIXED
//@   gpu prints: result: 11189 (expected 11189)
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                       \
  do {                                                                    \
    cudaError_t e_ = (call);                                              \
    if (e_ != cudaSuccess) {                                              \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e_)); \
      exit(2);                                                            \
    }                                                                     \
  } while (0)

const int CRATES = 700, THREADS = 128, BLOCKS = 2;

__global__ void totalWeight(const int* weight, int n, int* total) {
  __shared__ int part[THREADS];
  int t = threadIdx.x;
  part[t] = 0;
  for (int base = blockIdx.x * THREADS; base < n; base += gridDim.x * THREADS) {
#ifdef FIXED
    part[t] = base + t < n ? weight[base + t] : 0;
#else
    if (base + t >= n) return;
    part[t] = weight[base + t];  //~[bug] also: left_before_barrier
#endif
    __syncthreads();
    for (int step = THREADS / 2; step > 0; step /= 2) {
      if (t < step) part[t] += part[t + step];  //~[bug] warning: barrier (left_before_barrier)
      //~^[bug] warning: barrier (left_before_barrier)
      __syncthreads();
    }
    if (t == 0) atomicAdd(total, part[0]);
  }
}

int main() {
  std::vector<int> host(CRATES);
  int *weight, *total, got = 0, expected = 0;
  for (int i = 0; i < CRATES; i++) expected += host[i] = 10 + i % 13;
  CHECK(cudaMalloc(&weight, CRATES * sizeof(int)));
  CHECK(cudaMalloc(&total, sizeof(int)));
  CHECK(cudaMemcpy(weight, host.data(), CRATES * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(total, 0, sizeof(int)));

  totalWeight<<<BLOCKS, THREADS>>>(weight, CRATES, total);
  CHECK(cudaMemcpy(&got, total, sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(weight));
  CHECK(cudaFree(total));
  printf("result: %d (expected %d)\n", got, expected);
  return got == expected ? 0 : 1;
}

// Three blocks pool a histogram of ages and each reads off the median. The kernel leaves its
// workspace zeroed for the next call. CAN HANG: the wait is not bounded, and needs all three blocks
// to be resident.
// It hangs only if one block stalls for long.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 93 ...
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

const int BLOCKS = 3, THREADS = 64, BINS = 64, PER_BLOCK = 256;

struct Group {
  unsigned bins[BINS];
  int arrived, left;
};

__device__ void addRelease(int* cell) {
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
  asm volatile("red.relaxed.gpu.global.add.s32 [%0], 1;" ::"l"(cell) : "memory");
}

__device__ int loadAcquire(int* cell) {
  int value;
  asm volatile("ld.global.acquire.gpu.b32 %0, [%1];" : "=r"(value) : "l"(cell) : "memory");
  //~^[bug] also: never_signalled
  return value;
}

__device__ void storeRelease(int* cell, int value) {
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
  asm volatile("st.release.gpu.global.b32 [%0], %1;" ::"l"(cell), "r"(value) : "memory");
}

__device__ void meet(Group* group, int target) {
  __syncthreads();
  if (threadIdx.x == 0) {
    addRelease(&group->arrived);
    while (loadAcquire(&group->arrived) < target) {  //~[bug] error: hang (never_signalled)
    }
  }
  __syncthreads();
}

__global__ void medianAge(const int* ages, Group* group, int* median) {
  __shared__ unsigned local[BINS];
  int t = threadIdx.x;
  for (int i = t; i < PER_BLOCK; i += THREADS)
    atomicAdd(&group->bins[ages[blockIdx.x * PER_BLOCK + i]], 1);
  meet(group, BLOCKS);
  local[t] = group->bins[t];
  meet(group, 2 * BLOCKS);
  if (t == 0) {
    int bin = 0;
    for (unsigned seen = local[0]; seen < BLOCKS * PER_BLOCK / 2 && bin < BINS - 1;)
      seen += local[++bin];
    median[blockIdx.x] = bin;
  }
#ifdef FIXED
  __shared__ bool lastOut;
  __syncthreads();
  if (t == 0) {
    int before;
    asm volatile("atom.acq_rel.gpu.global.add.s32 %0, [%1], 1;"
                 : "=r"(before)
                 : "l"(&group->left)
                 : "memory");
    lastOut = before == BLOCKS - 1;
  }
  __syncthreads();
  if (lastOut) {
#else
  if (blockIdx.x == 0) {
#endif
    group->bins[t] = 0;
#ifdef FIXED
    if (t == 0) storeRelease(&group->arrived, 0), storeRelease(&group->left, 0);
#else
    if (t == 0) storeRelease(&group->arrived, 0);
#endif
  }
}

int main() {
  int host[BLOCKS * PER_BLOCK], *ages, *median, got[BLOCKS], sum = 0;
  Group* group;
  for (int i = 0; i < BLOCKS * PER_BLOCK; i++) host[i] = i * 5 % BINS;
  CHECK(cudaMalloc(&ages, sizeof host));
  CHECK(cudaMalloc(&median, sizeof got));
  CHECK(cudaMalloc(&group, sizeof(Group)));
  CHECK(cudaMemcpy(ages, host, sizeof host, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(group, 0, sizeof(Group)));
  medianAge<<<BLOCKS, THREADS>>>(ages, group, median);
  CHECK(cudaMemcpy(got, median, sizeof got, cudaMemcpyDeviceToHost));
  for (int m : got) sum += m;
  printf("result: %d (expected %d)\n", sum, 31 * BLOCKS);
  return sum == 31 * BLOCKS ? 0 : 1;
}

// Sixteen threads update two totals under a semaphore.
// The bug: the second of two updates comes after the semaphore is released.
//@ run bug
//@ run fixed: -- fixed
//@   prints: result: 16 entries, sum 24
#include <cstdio>
#include <cuda/semaphore>

__device__ cuda::binary_semaphore<cuda::thread_scope_device> guard{1};
__managed__ int entries, sum;

template <bool fixed>
__global__ void record() {
  guard.acquire();
  entries++;
  if (fixed) sum += threadIdx.x;
  guard.release();
  if (!fixed) sum += threadIdx.x;  //~[bug] error: race (split_addition)
}

int main(int argc, char**) {
  (argc > 1 ? record<true> : record<false>)<<<4, 4>>>();
  cudaDeviceSynchronize();
  printf("result: %d entries, sum %d\n", entries, sum);
}

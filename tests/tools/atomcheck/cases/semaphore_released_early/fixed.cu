// Sixteen threads update two totals under a semaphore.
#include <cstdio>
#include <cuda/semaphore>

__device__ cuda::binary_semaphore<cuda::thread_scope_device> guard{1};
__managed__ int entries, sum;

__global__ void record() {
  guard.acquire();
  entries++;
  sum += threadIdx.x;
  guard.release();
}

int main() {
  record<<<4, 4>>>();
  cudaDeviceSynchronize();
  printf("result: %d entries, sum %d\n", entries, sum);
}

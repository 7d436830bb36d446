// Adds 1 to 256. Each block leaves its sum, and the last one to finish adds those up.
#include <cstdio>

__device__ unsigned tickets;
__device__ int partial[4];
__managed__ int total;

__global__ void sum() {
  __shared__ bool last;
  atomicAdd(&partial[blockIdx.x], blockIdx.x * blockDim.x + threadIdx.x + 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  if (threadIdx.x < gridDim.x) atomicAdd(&total, partial[threadIdx.x]);  // <-- fault
  if (threadIdx.x == 0) tickets = 0;
}

int main() {
  sum<<<4, 64>>>();
  cudaDeviceSynchronize();
  printf("result: %d (expected 32896)\n", total);
}

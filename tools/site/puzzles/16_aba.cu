// Two threads share a stack of the nodes 1, 2 and 3.

#include <cstdio>
#include <cuda/atomic>

using Atomic = cuda::atomic<int, cuda::thread_scope_block>;

__device__ Atomic top{1};
__device__ Atomic below[4]{0, 2, 3, 0};
__managed__ int clash[2];

__device__ int pop() {
  int old = top, next;
  do {
    next = below[old];
  } while (!top.compare_exchange_strong(old, next));
  return old;
}

__device__ void push(int node) {
  int old = top;
  do {
    below[node] = old;
  } while (!top.compare_exchange_strong(old, node));
}

__global__ void work() {
  int mine = pop();
  if (threadIdx.x == 1) {
    int first = mine;
    mine = pop();
    push(first);
  }
  __syncthreads();
  clash[threadIdx.x] = top == mine;
}

int main() {
  work<<<1, 2>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("clash[0] = %d, clash[1] = %d\n", clash[0],
         clash[1]);
}

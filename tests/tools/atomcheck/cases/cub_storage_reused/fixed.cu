// Takes two sums over a block, with one piece of temporary storage.
#include <cstdio>
#include <cub/block/block_reduce.cuh>

__managed__ int sums[2];

__global__ void twoSums() {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  int first = Reduce(storage).Sum(threadIdx.x);
  __syncthreads();
  int second = Reduce(storage).Sum(2);
  if (threadIdx.x == 0) {
    sums[0] = first;
    sums[1] = second;
  }
}

int main() {
  twoSums<<<1, 128>>>();
  cudaDeviceSynchronize();
  printf("result: %d and %d\n", sums[0], sums[1]);
}

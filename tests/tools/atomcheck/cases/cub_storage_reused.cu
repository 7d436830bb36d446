// Takes two sums over a block, with one piece of temporary storage.
// The bug: CUB's temporary storage is used again with no barrier in between.
//@ run bug
//@ run fixed: -- fixed
//@   prints: result: 8128 and 256
#include <cstdio>
#include <cub/block/block_reduce.cuh>

__managed__ int sums[2];

template <bool fixed>
__global__ void twoSums() {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  int first = Reduce(storage).Sum(threadIdx.x);
  if (fixed) __syncthreads();
  int second = Reduce(storage).Sum(2);  //~[bug] error: race (missing_barrier)
  if (threadIdx.x == 0) {
    sums[0] = first;
    sums[1] = second;
  }
}

int main(int argc, char**) {
  (argc > 1 ? twoSums<true> : twoSums<false>)<<<1, 128>>>();
  cudaDeviceSynchronize();
  printf("result: %d and %d\n", sums[0], sums[1]);
}

// A missing barrier and its fix. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu
#include <cstdio>
#include <cstdlib>

constexpr int blocks = 1, threads = 256, tiles = 4;  // a tile has a slot for each thread of a block

// Each thread fills one slot of the tile, and reads the slot that is as far from the other end. In
// round n every slot should hold n, so every thread's sum should be 1 + 2 + 3 + 4.
__global__ void mistake(int* sums) {
  __shared__ int tile[threads];
  int sum = 0;
  for (int n = 1; n <= tiles; ++n) {
    tile[threadIdx.x] = n;
    sum += tile[threads - 1 - threadIdx.x];  // its owner may be behind this thread, or ahead
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

__global__ void fix(int* sums) {
  __shared__ int tile[threads];
  int sum = 0;
  for (int n = 1; n <= tiles; ++n) {
    tile[threadIdx.x] = n;
    __syncthreads();  // every slot is filled before any is read
    sum += tile[threads - 1 - threadIdx.x];
    __syncthreads();  // every slot is read before any is filled again
  }
  sums[blockIdx.x * threads + threadIdx.x] = sum;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int count_right(const int* sums) {
  static int copy[blocks * threads];
  int right = 0;
  check(cudaGetLastError());
  check(cudaMemcpy(copy, sums, sizeof(copy), cudaMemcpyDeviceToHost));
  for (const int sum : copy) right += sum == tiles * (tiles + 1) / 2 ? 1 : 0;
  return right;
}

int main() {
  int* sums = nullptr;
  check(cudaMalloc(&sums, blocks * threads * sizeof(int)));
  printf("wanted:  %d right sums\n", blocks * threads);

  mistake<<<blocks, threads>>>(sums);
  printf("mistake: %d right sums\n", count_right(sums));

  fix<<<blocks, threads>>>(sums);
  printf("fix:     %d right sums\n", count_right(sums));

  check(cudaFree(sums));
}

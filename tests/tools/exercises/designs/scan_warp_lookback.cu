// A river's level is read once an hour. A flood report lists the readings of 500 or more, in the
// order in which they were taken.
//
// Your task: write list_floods, so that it fills report and sets length. One kernel is enough, but
// you may use several.
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>

constexpr int capacity = 4096, threads = 64;
__managed__ int level[capacity], report[capacity], length;
__managed__ int tickets, count_of[32 + capacity / threads];
// Add any other __managed__ variables that you need. They start as 0.

// One thread for each reading, and some to spare in the last block.
__global__ void list_floods(int n) {
  __shared__ int tile, first, in_first_warp;
  if (threadIdx.x == 0) tile = atomicAdd(&tickets, 1);
  __syncthreads();
  const int i = tile * threads + threadIdx.x, lane = threadIdx.x % 32;
  const bool is_flood = i < n && level[i] >= 500;
  const unsigned floods = __ballot_sync(~0u, is_flood);
  const int in_tile = __syncthreads_count(is_flood);
  if (threadIdx.x < 32) {  // the first warp looks back at 32 tiles at once, as CUB does
    if (lane == 0) atomicExch(&count_of[32 + tile], in_tile + 1);
    int before = 0;
    for (int base = 0; base < tile; base += 32) {
      const int t = base + lane;
      const auto peek = [&] {
        return t < tile ? cuda::atomic_ref<int, cuda::thread_scope_device>(count_of[32 + t])
                              .load(cuda::memory_order_relaxed)
                        : 1;
      };
      int seen = peek();
      for (int tries = 0; __any_sync(~0u, seen == 0) && tries < 1000000; ++tries) seen = peek();
      before += seen - 1;
    }
    for (int d = 16; d > 0; d /= 2) before += __shfl_xor_sync(~0u, before, d);
    if (lane == 0) {
      first = before;
      in_first_warp = __popc(floods);
      if (tile == gridDim.x - 1) length = before + in_tile;
    }
  }
  __syncthreads();
  if (is_flood)
    report[first + (threadIdx.x < 32 ? 0 : in_first_warp) + __popc(floods & ((1u << lane) - 1))] =
        level[i];
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  puts(cudaGetErrorString(error));
  exit(1);
}

int main(int argc, char** argv) {
  check(cudaSetDevice(0));
  const int n = argc > 1 ? argc - 1 : 200;  // the arguments are the input
  if (n > capacity) check(cudaErrorInvalidValue);
  for (int i = 0; i < n; ++i)
    level[i] = argc > 1 ? strtol(argv[i + 1], nullptr, 10) : i * 37 % 1000;
  list_floods<<<(n + threads - 1) / threads, threads>>>(n);
  check(cudaDeviceSynchronize());
  printf("answer:");
  for (int i = 0; i < length && i < capacity; ++i) printf(" %d", report[i]);
  printf("\n");
}

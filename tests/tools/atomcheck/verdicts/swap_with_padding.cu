// Correct: CAS loops on a structure whose padding nothing ever sets.
// A CAS loop compares padding with what it read there.
//@ run
#include <cstdio>

#include "atomics/reduce.cuh"

struct alignas(8) Best {
  float value;
  short index;
};

struct Higher {
  __device__ Best operator()(Best a, Best b) const { return b.value > a.value ? b : a; }
};

__global__ void fill(Best* items) {
  items[threadIdx.x].value = threadIdx.x * 37 % 64;
  items[threadIdx.x].index = threadIdx.x;
}

__global__ void keep_highest(Best* best, const Best* items) {
  cuda::atomic_ref<unsigned long long, cuda::thread_scope_device> cell(
      *reinterpret_cast<unsigned long long*>(best));
  unsigned long long seen = cell.load(cuda::memory_order_relaxed), wanted;
  do {
    Best old;
    memcpy(&old, &seen, sizeof old);
    const Best higher = Higher{}(old, items[threadIdx.x]);
    memcpy(&wanted, &higher, sizeof wanted);
  } while (!cell.compare_exchange_weak(seen, wanted, cuda::memory_order_relaxed));
}

int main() {
  Best *items, *best, results[2];
  atomlab::atomics::ReduceScratch<Best>* scratch;
  cudaMalloc(&items, 64 * sizeof(Best));
  cudaMalloc(&best, sizeof results);
  cudaMalloc(&scratch, sizeof *scratch);
  fill<<<1, 64>>>(items);
  fill<<<1, 2>>>(best);
  keep_highest<<<1, 64>>>(best, items);
  atomlab::atomics::reduce_into(items, 64, best + 1, Higher{}, Best{-1, 0}, scratch);
  cudaMemcpy(results, best, sizeof results, cudaMemcpyDeviceToHost);
  printf("best: %d %d\n", results[0].index, results[1].index);
}

// Correct: each output has bytes that no thread writes, and the host copies it whole.
// Lists and structures that are copied whole, with parts that no thread wrote.
//@ run: -include cstdint
#include <cstdio>

constexpr int n = 96;

struct Hit {
  uint8_t kind;
  double weight;
  int spare[5];
};

__global__ void by_tickets(int* list, int* count) {
  if (threadIdx.x % 3 == 0) list[atomicAdd(count, 1)] = threadIdx.x;
}

__global__ void by_block_tickets(int* list, int* count) {
  __shared__ int first;
  if (threadIdx.x == 0) first = atomicAdd(count, 32);
  __syncthreads();
  if (threadIdx.x < 32) list[first + threadIdx.x] = threadIdx.x;
}

__global__ void by_counting(int* list, const int* items, int size) {
  int length = 0;
  for (int i = 0; i < size; ++i) {
    if (items[i] % 2 != 0) list[length++] = i;
  }
}

__global__ void with_padding(Hit* hits) {
  hits[threadIdx.x].kind = 1;
  hits[threadIdx.x].weight = threadIdx.x;
}

__global__ void where_wanted(int* values, const int* items) {
  if (items[threadIdx.x] % 2 != 0) values[threadIdx.x] = 1;
}

__global__ void reverse(Hit* to, const Hit* from) { to[n - 1 - threadIdx.x] = from[threadIdx.x]; }

template <class T>
T* allocate() {
  T* items;
  cudaMalloc(&items, n * sizeof(T));
  return items;
}

template <class T>
void copy_whole(const T* items) {
  T copy[n];
  cudaMemcpy(copy, items, sizeof copy, cudaMemcpyDeviceToHost);
}

int main() {
  int *counts = allocate<int>(), *lists[] = {allocate<int>(), allocate<int>(), allocate<int>()};
  Hit* hits = allocate<Hit>();
  cudaMemset(counts, 0, n * sizeof(int));
  by_tickets<<<1, n>>>(lists[0], counts);
  by_block_tickets<<<2, n>>>(lists[1], counts + 1);
  by_counting<<<1, 1>>>(lists[2], lists[1], 64);
  with_padding<<<1, n>>>(hits);
  for (const int* list : lists) copy_whole(list);
  copy_whole(hits);

  int* values = allocate<int>();
  Hit* reversed = allocate<Hit>();
  where_wanted<<<1, 64>>>(values, lists[1]);
  reverse<<<1, n>>>(reversed, hits);
  copy_whole(values);
  copy_whole(reversed);
}

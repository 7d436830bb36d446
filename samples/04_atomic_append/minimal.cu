// A list that loses items, and the fix. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cstdio>
#include <cstdlib>

const int blocks = 40, threads = 250;
const int capacity = blocks * threads;  // the list has a slot for every thread

// Each thread appends its own number. atomicAdd gives it an index that no other thread gets.
__device__ void append(int* list, int* count) {
  const int index = atomicAdd(count, 1);
  if (index < capacity) list[index] = blockIdx.x * blockDim.x + threadIdx.x;
}

// Threads do not start together. One that starts late sets the count back to 0 after others have
// appended, and then their slots are handed out again.
__global__ void mistake(int* list, int* count) {
  *count = 0;
  append(list, count);
}

// The kernel only appends. main() zeroes the count before the launch, and reads it afterwards.
__global__ void fix(int* list, int* count) { append(list, count); }

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Copies the list back. The items land in no fixed order, so this prints their sum.
void print_list(const char* label, const int* list, const int* count) {
  static int items[capacity];  // static, since a long list would not fit on the stack
  int length = 0;
  long long sum = 0;
  check(cudaMemcpy(&length, count, sizeof(int), cudaMemcpyDeviceToHost));  // waits for the kernel
  const int stored = length < capacity ? length : capacity;
  check(cudaMemcpy(items, list, stored * sizeof(int), cudaMemcpyDeviceToHost));
  for (int k = 0; k < stored; ++k) sum += items[k];
  printf("%-8s count %d, sum of items %lld\n", label, length, sum);
}

int main() {
  int* list = nullptr;
  int* count = nullptr;
  check(cudaMalloc(&list, capacity * sizeof(int)));
  check(cudaMalloc(&count, sizeof(int)));
  printf("wanted:  count %d, sum of items %lld\n", capacity, capacity * (capacity - 1LL) / 2);

  mistake<<<blocks, threads>>>(list, count);
  check(cudaGetLastError());
  print_list("mistake:", list, count);

  check(cudaMemset(count, 0, sizeof(int)));  // done before any thread of the next kernel starts
  fix<<<blocks, threads>>>(list, count);
  check(cudaGetLastError());
  print_list("fix:", list, count);

  check(cudaFree(list));
  check(cudaFree(count));
}

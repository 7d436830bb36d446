// Four threads halve 16 and all get 8. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int blocks = 1, threads = 4, total = blocks * threads;

// A lost update: all four threads can load 16 before any of them stores 8.
__global__ void mistake(int* x, int* results) {
  *x = *x / 2;
  results[blockIdx.x * blockDim.x + threadIdx.x] = *x;
}

// CUDA has no atomic divide, so build one. atomicCAS(x, old, next), compare-and-swap, stores next
// only if *x still equals old. Either way, it returns the value that it found.
// The loop needs no limit: it waits for nobody, and a try fails only if another has succeeded.
__global__ void fix(int* x, int* results) {
  int old = atomicAdd(x, 0);  // an atomic read; the modern form is cuda::atomic_ref's load()
  while (true) {
    const int found = atomicCAS(x, old, old / 2);
    if (found == old) break;  // *x still held old, so the half was stored
    old = found;              // another thread got in first: start again from its value
  }
  results[blockIdx.x * blockDim.x + threadIdx.x] = old / 2;  // not *x, which may have changed again
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Copies back and prints. CUDA does not say which thread gets which result, so they are sorted.
void print(const char* label, const int* x, const int* results) {
  static int host_x, sorted[total];
  check(cudaMemcpy(&host_x, x, sizeof(int), cudaMemcpyDeviceToHost));  // waits for the kernel
  check(cudaMemcpy(sorted, results, sizeof(sorted), cudaMemcpyDeviceToHost));
  std::sort(sorted, sorted + total);
  printf("%-8s x %d, results", label, host_x);
  for (int i = total - 1; i >= 0; --i) printf(" %d", sorted[i]);  // the largest first
  printf("\n");
}

int main() {
  const int start = 16;
  int *x = nullptr, *results = nullptr;  // will point into the GPU's memory
  check(cudaMalloc(&x, sizeof(int)));
  check(cudaMalloc(&results, total * sizeof(int)));
  printf("wanted:  x %d, results", total < 31 ? start / (1 << total) : 0);
  for (int i = 0, half = start / 2; i < total; ++i, half /= 2) printf(" %d", half);
  printf("\n");

  check(cudaMemcpy(x, &start, sizeof(int), cudaMemcpyHostToDevice));
  mistake<<<blocks, threads>>>(x, results);
  check(cudaGetLastError());  // a launch returns nothing, so ask whether it started
  print("mistake:", x, results);

  check(cudaMemcpy(x, &start, sizeof(int), cudaMemcpyHostToDevice));
  fix<<<blocks, threads>>>(x, results);
  check(cudaGetLastError());
  print("fix:", x, results);

  check(cudaFree(x));
  check(cudaFree(results));
}

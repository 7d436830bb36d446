// The largest of some floats, in plain CUDA. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

const int n = 8, threads = 8, blocks = (n + threads - 1) / threads;
// This thread's item. A thread past the end repeats the last, which cannot change the maximum.
__device__ int own() { return min(blockIdx.x * blockDim.x + threadIdx.x, n - 1); }

// The check and the store are two steps. A thread can pass the check, be overtaken by a larger
// item, and then store over it. Which store comes last is luck, so a GPU may get this right.
__global__ void mistake(const float* items, float* best) {
  if (items[own()] > *best) *best = items[own()];
}

// atomicMax is one step, but it takes only integers. It is tempting to give it the float's bits as
// an int. That has no race, and is still wrong: as ints, negative floats sort backwards.
__global__ void mistake_cast(const float* items, float* best) {
  atomicMax(reinterpret_cast<int*>(best), __float_as_int(items[own()]));
}

// So make a key: an integer that sorts as the float does. Flipping every bit of a negative float
// turns its order round, and setting the top bit of the others puts them above.
constexpr unsigned top_bit = 0x80000000;  // in a float, this bit is the minus sign
__global__ void fix(const float* items, unsigned* best_key) {
  const unsigned bits = __float_as_uint(items[own()]);
  atomicMax(best_key, (bits & top_bit) != 0 ? ~bits : bits | top_bit);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const float input[n] = {-5, -8, -3, -6, -1, -4, -7, -2};
  float *items = nullptr, *best = nullptr, by_if = 0, by_cast = 0, by_key = 0;
  unsigned *best_key = nullptr, key = 0;
  check(cudaMalloc(&items, sizeof(input)));
  check(cudaMalloc(&best, sizeof(float)));
  check(cudaMalloc(&best_key, sizeof(unsigned)));
  check(cudaMemcpy(items, input, sizeof(input), cudaMemcpyHostToDevice));
  printf("wanted:  maximum %g\n", *std::max_element(input, input + n));

  check(cudaMemcpy(best, &input[0], sizeof(float), cudaMemcpyHostToDevice));  // the best so far
  mistake<<<blocks, threads>>>(items, best);
  check(cudaGetLastError());
  check(cudaMemcpy(&by_if, best, sizeof(float), cudaMemcpyDeviceToHost));

  check(cudaMemcpy(best, &input[0], sizeof(float), cudaMemcpyHostToDevice));
  mistake_cast<<<blocks, threads>>>(items, best);
  check(cudaGetLastError());
  check(cudaMemcpy(&by_cast, best, sizeof(float), cudaMemcpyDeviceToHost));
  printf("mistake: maximum %g with the if, maximum %g with the cast\n", by_if, by_cast);

  check(cudaMemset(best_key, 0, sizeof(unsigned)));  // no key is lower than 0
  fix<<<blocks, threads>>>(items, best_key);
  check(cudaGetLastError());
  check(cudaMemcpy(&key, best_key, sizeof(unsigned), cudaMemcpyDeviceToHost));
  const unsigned bits = (key & top_bit) != 0 ? key & ~top_bit : ~key;  // undoes what fix did
  memcpy(&by_key, &bits, sizeof(float));
  printf("fix:     maximum %g\n", by_key);

  check(cudaFree(items));
  check(cudaFree(best));
  check(cudaFree(best_key));
}

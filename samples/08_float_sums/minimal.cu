// A float sum that depends on the order. Copy this file anywhere:  nvcc minimal.cu && ./a.out
#include <cmath>
#include <cstdio>
#include <cstdlib>

const int count = 11;  // how many items there are

// There is no data race here, and no update is lost. But each addition is rounded to a float, and
// just above 16777216 floats are 2 apart, so a 1 that comes after the big item adds 0, or 2.
// CUDA promises no order. The sum is right only if the big item happens to come last.
__global__ void mistake(const float* items, float* sum) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(sum, items[i]);
}

// Count in whole thousandths, as a shop counts money in cents. Integer addition does not round, so
// every order gives the same sum. Choose a unit that suits your items: the sum must fit in 64 bits.
__global__ void fix(const float* items, unsigned long long* thousandths) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const long long mine = llrint(items[i] * 1000.0);  // round to the nearest integer
  // There is no atomicAdd for long long. The unsigned one gives the same bits, even below zero.
  atomicAdd(thousandths, static_cast<unsigned long long>(mine));
}

// Every CUDA call returns an error code. This stops the program at the first one that failed.
void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

int main() {
  const int threads = 256, blocks = (count + threads - 1) / threads;  // enough for every item
  const float numbers[count] = {1, 1, 1, 1, 1, 16777216, 1, 1, 1, 1, 1};
  double wanted = 0;  // a double is wide enough to add these exactly
  for (int i = 0; i < count; ++i) wanted += numbers[i];
  printf("wanted:  sum %.0f\n", wanted);

  float *items = nullptr, *sum = nullptr;
  unsigned long long* thousandths = nullptr;
  check(cudaMalloc(&items, sizeof(numbers)));
  check(cudaMalloc(&sum, sizeof(float)));
  check(cudaMalloc(&thousandths, sizeof(long long)));
  check(cudaMemcpy(items, numbers, sizeof(numbers), cudaMemcpyHostToDevice));

  float float_result = 0;
  check(cudaMemset(sum, 0, sizeof(float)));  // a float whose bytes are all zero is 0
  mistake<<<blocks, threads>>>(items, sum);
  check(cudaGetLastError());
  check(cudaMemcpy(&float_result, sum, sizeof(float), cudaMemcpyDeviceToHost));
  printf("mistake: sum %.0f\n", float_result);

  long long integer_result = 0;
  check(cudaMemset(thousandths, 0, sizeof(long long)));
  fix<<<blocks, threads>>>(items, thousandths);
  check(cudaGetLastError());
  check(cudaMemcpy(&integer_result, thousandths, sizeof(long long), cudaMemcpyDeviceToHost));
  printf("fix:     sum %.0f\n", integer_result / 1000.0);

  check(cudaFree(items));
  check(cudaFree(sum));
  check(cudaFree(thousandths));
}

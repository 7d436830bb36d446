// Sums that change, and the fix. Copy this file anywhere:  nvcc minimal.cu && ./a.out
//
// With no GPU, run it on atomlab's simulator:  ./run.sh atomcheck minimal.cu --seed 1
#include <cstdio>
#include <cstdlib>

constexpr int blocks = 16, threads = 256, keys = 4, runs = 5;

// Pair number i has this key and this value.
__device__ int key(int i) { return i % 7 % keys; }
__device__ float value(int i) { return i % 1000 * 37 % 1000 / 7.0F; }

// No update is lost. But each addition rounds, so a sum depends on the order of the threads.
__global__ void mistake(float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[key(i)], value(i));
}

// Whole numbers give the same sum in any order, so this counts in millionths. A sum must fit in a
// long long. Read it as one too, if it can be negative: the unsigned atomicAdd gives the same bits.
__global__ void fix(unsigned long long* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[key(i)], llrint(value(i) * 1e6));
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Runs a kernel several times on the same pairs, and counts the different sums that key 0 gets.
template <class Sum>
int different_sums(void kernel(Sum*)) {
  Sum *out = nullptr, seen[runs];
  int different = 0;
  check(cudaMalloc(&out, keys * sizeof(Sum)));
  for (int run = 0; run < runs; ++run) {
    check(cudaMemset(out, 0, keys * sizeof(Sum)));
    kernel<<<blocks, threads>>>(out);
    check(cudaGetLastError());
    check(cudaMemcpy(&seen[run], out, sizeof(Sum), cudaMemcpyDeviceToHost));
    int earlier = 0;
    while (seen[earlier] != seen[run]) ++earlier;
    if (earlier == run) ++different;
  }
  check(cudaFree(out));
  return different;
}

int main() {
  printf("How many different sums do %d runs give?\n", runs);
  printf("wanted:  1\n");
  printf("mistake: %d\n", different_sums(mistake));
  printf("fix:     %d\n", different_sums(fix));
}

// Spreads 128 threads over 16 bins.
#include <cstdio>

const int BINS = 16;

__global__ void spread(int* bins) {
  atomicAdd(&bins[threadIdx.x % BINS], 1);  // <-- fault
}

int main() {
  int *bins, host[BINS];
  cudaMalloc(&bins, sizeof host);
  cudaMemset(bins, 0, BINS);
  spread<<<1, 128>>>(bins);
  cudaMemcpy(host, bins, sizeof host, cudaMemcpyDeviceToHost);
  printf("result: last bin %d (expected 8)\n", host[BINS - 1]);
}

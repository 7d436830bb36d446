// Spreads 128 threads over 16 bins.
// The bug: cudaMemset is given a count of elements, so it clears a quarter of the bins.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: last bin 8 (expected 8)
#include <cstdio>

const int BINS = 16;

__global__ void spread(int* bins) {
  atomicAdd(&bins[threadIdx.x % BINS], 1);  //~[bug] error: uninitialized (unset_global_memory)
}

int main() {
  int *bins, host[BINS];
  cudaMalloc(&bins, sizeof host);
#ifdef FIXED
  cudaMemset(bins, 0, BINS * sizeof(int));
#else
  cudaMemset(bins, 0, BINS);
#endif
  spread<<<1, 128>>>(bins);
  cudaMemcpy(host, bins, sizeof host, cudaMemcpyDeviceToHost);
  printf("result: last bin %d (expected 8)\n", host[BINS - 1]);
}

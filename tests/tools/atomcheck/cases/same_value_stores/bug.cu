// Clamps 128 values, and notes whether any changed.
#include <cstdio>

__managed__ int values[128], changed;

__global__ void clamp(int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (values[i] <= limit) return;
  values[i] = limit;
  changed = 1;  // <-- fault
}

int main() {
  for (int i = 0; i < 128; i++) values[i] = i;
  clamp<<<2, 64>>>(50);
  cudaDeviceSynchronize();
  printf("result: changed %d\n", changed);
}

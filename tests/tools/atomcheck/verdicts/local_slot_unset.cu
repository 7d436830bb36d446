// Faulty: the first loop stops one short, so the last result is whatever the array held.
#include <cstdio>

__global__ void squares(int* out, int n) {
  int own[16];
  for (int i = 0; i < n - 1; ++i) own[i] = i * i;
  for (int i = 0; i < n; ++i) out[i] = own[i];  // <-- fault
}

int main() {
  int *out, copy[10];
  cudaMalloc(&out, sizeof copy);
  squares<<<1, 1>>>(out, 10);
  cudaMemcpy(copy, out, sizeof copy, cudaMemcpyDeviceToHost);
  printf("%d\n", copy[9]);
}

// Faulty: the grid is rounded down, so the last 232 results are never written, and the host prints
// them.
// Results that no thread wrote are copied to the host.
//@ run
//@   says: 232 values .* out\[768\]
#include <cstdio>
__global__ void square(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i * i;  //~ warning: uninitialized (unwritten_results)
}
int main() {
  const int n = 1000;
  int *d, h[n];
  cudaMalloc(&d, sizeof h);
  square<<<n / 256, 256>>>(d, n);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  printf("last: %d (expected %d)\n", h[n - 1], (n - 1) * (n - 1));
}

// Faulty: the first loop stops one short, so the last result is whatever the array held.
// A slot that was left out is copied to the host.
//@ run
//@   says: slots of a thread's own array
#include <cstdio>

__global__ void squares(int* out, int n) {
  int own[16];
  for (int i = 0; i < n - 1; ++i) own[i] = i * i;
  for (int i = 0; i < n; ++i) out[i] = own[i];  //~ warning: uninitialized (unset_local_slots)
}

int main() {
  int *out, copy[10];
  cudaMalloc(&out, sizeof copy);
  squares<<<1, 1>>>(out, 10);
  cudaMemcpy(copy, out, sizeof copy, cudaMemcpyDeviceToHost);
  printf("%d\n", copy[9]);
}

// Counts four visitors on a counter that starts at 1.
// Every thread then reports the total.
#include <cstdio>

__global__ void visit(unsigned* visitors) {
  atomicInc(visitors, 1);                                 // <-- fault
  printf("thread %u sees %u\n", threadIdx.x, *visitors);  // <-- fault
}

int main() {
  unsigned total = 1, *d_total;
  cudaMalloc(&d_total, sizeof total);
  cudaMemcpy(d_total, &total, sizeof total, cudaMemcpyHostToDevice);
  visit<<<1, 4>>>(d_total);
  cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
  printf("result: %u (expected 5)\n", total);
  return total == 5 ? 0 : 1;
}

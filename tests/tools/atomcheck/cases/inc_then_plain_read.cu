// Counts four visitors on a counter that starts at 1.
// Every thread then reports the total.
// The bug: atomicInc rolls over at its limit, and a plain read of the counter races with the other
// threads' atomics.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 5 (expected 5)
#include <cstdio>

__global__ void visit(unsigned* visitors) {
#ifdef FIXED
  atomicAdd(visitors, 1);
  __syncthreads();
#else
  atomicInc(visitors, 1);  //~[bug] also: read_back_atomic
#endif
  printf("thread %u sees %u\n", threadIdx.x, *visitors);  //~[bug] error: race (read_back_atomic)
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

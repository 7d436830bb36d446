// Two blocks each leave a number and check in. The later one adds the numbers.
// The bug: a red instruction reads nothing, so the fence after it acquires nothing.
//@ run bug
//@ run fixed: -DFIXED
//@   prints: result: 7 (expected 7)
#include <cstdio>

__device__ int numbers[2], arrivals;
__managed__ int total;

__global__ void checkIn(int* counter) {
  numbers[blockIdx.x] = 3 + blockIdx.x;  //~[bug] also: missing_barrier
  __threadfence();
#ifdef FIXED
  bool later = atomicAdd(counter, 1) == 1;
#else
  asm volatile("red.relaxed.gpu.add.s32 [%0], 1;" ::"l"(counter) : "memory");
  bool later = blockIdx.x == 1;
#endif
  __threadfence();
  if (later) total = numbers[0] + numbers[1];  //~[bug] error: race (missing_barrier)
}

int main() {
  int* counter;
  cudaGetSymbolAddress((void**)&counter, arrivals);
  checkIn<<<2, 1>>>(counter);
  cudaDeviceSynchronize();
  printf("result: %d (expected 7)\n", total);
}

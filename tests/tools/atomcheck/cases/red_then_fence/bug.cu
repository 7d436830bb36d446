// Two blocks each leave a number and check in. The later one adds the numbers.
#include <cstdio>

__device__ int numbers[2], arrivals;
__managed__ int total;

__global__ void checkIn(int* counter) {
  numbers[blockIdx.x] = 3 + blockIdx.x;
  __threadfence();
  asm volatile("red.relaxed.gpu.add.s32 [%0], 1;" ::"l"(counter) : "memory");
  bool later = blockIdx.x == 1;
  __threadfence();
  if (later) total = numbers[0] + numbers[1];  // <-- fault
}

int main() {
  int* counter;
  cudaGetSymbolAddress((void**)&counter, arrivals);
  checkIn<<<2, 1>>>(counter);
  cudaDeviceSynchronize();
  printf("result: %d (expected 7)\n", total);
}

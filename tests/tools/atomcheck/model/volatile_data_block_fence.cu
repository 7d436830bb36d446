// One block posts a price, and another doubles it.
// The writer's fence is too narrow, and volatile does not excuse that.
//@ run bug
//@   says: scope|__threadfence
//@ run fixed: -DFIXED
//@   gpu prints: result: 150 ...
#include <cstdio>

__device__ int posted = 0;

__global__ void quote(volatile int* price) {
  if (blockIdx.x == 0) {
    price[1] = 75;  //~[bug] error: race (unordered_flag)
#ifdef FIXED
    __threadfence();
#else
    __threadfence_block();
#endif
    atomicExch(&posted, 1);
  } else {
    while (atomicAdd(&posted, 0) == 0) {
    }
    __threadfence();
    price[0] = 2 * price[1];  //~[bug] also: unordered_flag
  }
}

int main() {
  int *value, got = 0;
  cudaMalloc(&value, 2 * sizeof(int));
  cudaMemset(value, 0, 2 * sizeof(int));
  quote<<<2, 1>>>(value);
  cudaMemcpy(&got, value, sizeof(int), cudaMemcpyDeviceToHost);
  printf("result: %d (expected 150)\n", got);
  return got == 150 ? 0 : 1;
}

// Counts how many of the numbers 1..256 are multiples of 3, of 5 and of 7.
// One block is launched per divisor and counts in shared memory.
// The bug: a __shared__ counter is added to without ever being set to zero.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was silent.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 0 of 3 counts wrong
#include <stdio.h>

__global__ void countMultiples(int divisor, int* answer) {
  __shared__ int hits;
#ifdef FIXED
  if (threadIdx.x == 0) hits = 0;
  __syncthreads();
#endif

  int number = threadIdx.x + 1;
  if (number % divisor == 0) atomicAdd(&hits, 1);
  //~^[bug] error: uninitialized (unset_shared_memory)
  __syncthreads();

  if (threadIdx.x == 0) {
    printf("multiples of %d: %d\n", divisor, hits);
    *answer = hits;
  }
}

int main() {
  int divisors[3] = {3, 5, 7};
  int* d_answer;
  cudaMalloc(&d_answer, sizeof(int));

  int wrong = 0;
  for (int k = 0; k < 3; k++) {
    int answer = -1;
    countMultiples<<<1, 256>>>(divisors[k], d_answer);
    cudaDeviceSynchronize();
    cudaMemcpy(&answer, d_answer, sizeof(int), cudaMemcpyDeviceToHost);
    if (answer != 256 / divisors[k]) wrong++;
  }
  cudaFree(d_answer);
  printf("result: %d of 3 counts wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
}

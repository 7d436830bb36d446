// Counts how many of the numbers 1..256 are multiples of 3, of 5 and of 7.
// One block is launched per divisor and counts in shared memory.
#include <stdio.h>

__global__ void countMultiples(int divisor, int* answer) {
  __shared__ int hits;  // <-- fault

  int number = threadIdx.x + 1;
  if (number % divisor == 0) atomicAdd(&hits, 1);  // <-- fault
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

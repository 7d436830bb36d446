// Counts how often each byte value occurs in a message of 4000 bytes.
// Every block counts into shared memory first; the last block is not full.
// The bug: a __syncthreads sits inside the bounds check, so the last block's spare threads skip it
// and wait at a different one.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer's synccheck reported it.
//@ run bug
//@ run fixed: -DFIXED
//@   gpu prints: result: 0 of 256 counts wrong
#include <stdio.h>

#define LENGTH 4000
#define VALUES 256

__global__ void countBytes(const unsigned char* message, int length, unsigned* counts) {
  __shared__ unsigned local[VALUES];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  local[threadIdx.x] = 0;
#ifdef FIXED
  __syncthreads();
#endif
  if (i < length) {
    unsigned char byte = message[i];
#ifndef FIXED
    __syncthreads();  //~[bug] error: barrier (divergent_barrier)
#endif
    atomicAdd(&local[byte], 1u);  //~[bug] also: read_back_atomic
  }
  __syncthreads();                                      //~[bug] also: divergent_barrier
  atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);  //~[bug] error: race (read_back_atomic)
}

int main(void) {
  unsigned char message[LENGTH], *d_message;
  unsigned expected[VALUES] = {0}, counts[VALUES] = {0}, *d_counts;
  for (int i = 0; i < LENGTH; i++) {
    message[i] = (unsigned char)(i * 29 + 3);
    expected[message[i]]++;
  }
  cudaMalloc((void**)&d_message, LENGTH);
  cudaMalloc((void**)&d_counts, sizeof(counts));
  cudaMemcpy(d_message, message, LENGTH, cudaMemcpyHostToDevice);
  cudaMemset(d_counts, 0, sizeof(counts));

  countBytes<<<(LENGTH + VALUES - 1) / VALUES, VALUES>>>(d_message, LENGTH, d_counts);
  cudaMemcpy(counts, d_counts, sizeof(counts), cudaMemcpyDeviceToHost);
  cudaFree(d_message);
  cudaFree(d_counts);

  int wrong = 0;
  for (int v = 0; v < VALUES; v++)
    if (counts[v] != expected[v]) wrong++;
  printf("result: %d of %d counts wrong\n", wrong, VALUES);
  return wrong == 0 ? 0 : 1;
}

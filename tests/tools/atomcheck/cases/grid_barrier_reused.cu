// Rotates 128 numbers left by one block's width, three times in one launch.
// All blocks meet at a hand-made barrier after each rotation.
// The bug: a hand-made grid barrier waits for its counter to equal the block count, which cannot
// happen again on its second use.
// On an H100 it went wrong in 3 of 3 runs, and compute-sanitizer was not run.
//@ run bug
//@   exit: 4
//@ run fixed: -DFIXED
//@   gpu prints: result: 0 of 128 numbers misplaced
#include <cstdio>

const int BLOCKS = 4, THREADS = 32, N = BLOCKS * THREADS, STEPS = 3;
__device__ int ring[2][N];
__device__ int arrivals = 0;

#ifdef FIXED
__device__ void gridBarrier(int step) {
#else
__device__ bool gridBarrier() {
  int spins = 0;
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrivals, 1);
#ifdef FIXED
    while (atomicAdd(&arrivals, 0) < (step + 1) * BLOCKS) {
    }
#else
    while (atomicAdd(&arrivals, 0) != BLOCKS && spins < 2000000) spins++;
    //~^[bug] warning: hang (never_signalled)
    if (spins == 2000000) printf("block %u gave up waiting\n", blockIdx.x);
#endif
    __threadfence();
  }
#ifdef FIXED
  __syncthreads();
#else
  return __syncthreads_and(spins < 2000000);
#endif
}

__global__ void rotateRing(int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps; step++) {
    ring[(step + 1) % 2][i] = ring[step % 2][(i + THREADS) % N];
#ifdef FIXED
    gridBarrier(step);
#else
    if (!gridBarrier()) return;
#endif
  }
}

int main() {
  int host[2][N] = {};
  for (int i = 0; i < N; i++) host[0][i] = i;
  cudaMemcpyToSymbol(ring, host, sizeof(host));

#ifndef FIXED
  rotateRing<<<BLOCKS, THREADS>>>(STEPS);
#else
  // A cooperative launch guarantees that all blocks run at the same time.
  int steps = STEPS;
  void* args[] = {&steps};
  cudaLaunchCooperativeKernel((void*)rotateRing, dim3(BLOCKS), dim3(THREADS), args);
#endif
  cudaDeviceSynchronize();
  cudaMemcpyFromSymbol(host, ring, sizeof(host));

  int wrong = 0;
  for (int i = 0; i < N; i++)
    if (host[STEPS % 2][i] != (i + STEPS * THREADS) % N) wrong++;
  printf("result: %d of %d numbers misplaced\n", wrong, N);
  return wrong == 0 ? 0 : 1;
}
